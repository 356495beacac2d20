package surface

import "github.com/holdgate/holdgate/detectors/internal/limit"

// A Repository lets a declaration ask about files other than the one being compared.
type Repository interface {
	// Documents returns what matters in each file of a rule, in the target and in the head.
	Documents(ruleID string) []*Item
	// BaseUses reports whether an origin is among the Origins of any file of the base.
	BaseUses(origin string) bool
	// Budget is what the scan may still spend.
	Budget() *limit.Budget
}
