# The manifest from which holdgate is registered as a GitHub App.
# https://docs.github.com/en/apps/sharing-github-apps/registering-a-github-app-from-a-manifest
name: holdgate
description: Holds a pull request that changes what trusted tools run, until a human approves it.
url: https://github.com/holdgate/holdgate

# Only the account that registers the App can install it.
public: false

# None of these lets holdgate change code, workflows or settings.
default_permissions:
  # Cancel the runs of a held commit, run them again on release, and start a fork's waiting runs.
  # With "read", deploys are still held, and the check says that runs are not cancelled.
  actions: write
  # Publish the verdict and its Approve button.
  checks: write
  # Compare commits, read trees and blobs, and learn who pushed.
  contents: read
  # Answer as the protection rule of an environment.
  deployments: write
  # Receive the comments `/holdgate approve` and `/holdgate revoke`.
  issues: read
  # Check that an approver belongs to a team that the policy names.
  members: read
  # Learn of merge groups, on which a required check must report too.
  merge_queues: read
  # Check that an approver has write access.
  metadata: read
  # Read pull requests, receive their reviews, and keep one comment on a held one.
  pull_requests: write
  # holdgate posts no status. GitHub asks for this of an App that a required check is pinned to,
  # and without the pin anyone with write access can report a check of the same name.
  statuses: write

default_events:
  # The Approve button, "Re-run" on the check, and a check of ours that lands after a newer one.
  - check_run
  # "Re-run all checks".
  - check_suite
  # A job waits to enter a gated environment.
  - deployment_protection_rule
  # Approving and revoking by comment.
  - issue_comment
  # The merge queue asks for a verdict.
  - merge_group
  # A new pull request, a new head or base, and closing.
  - pull_request
  # Approving by review, and a review's dismissal.
  - pull_request_review
  # A branch's new commits, and who pushed them, since they may approve by the button alone.
  - push
  # A repository is renamed, transferred, archived or deleted, or has another default branch.
  - repository
  # A run starts, perhaps on a held commit.
  - workflow_run
