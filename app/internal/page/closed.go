package page

// ClosedComment takes the place of the comment on a pull request that is closed while it is held.
func ClosedComment(merged bool) string {
	if merged {
		return "**Merged.** This pull request was merged while holdgate's check showed a hold."
	}
	return "**Closed.** This pull request waits for nothing now. If it is reopened, holdgate judges it again."
}
