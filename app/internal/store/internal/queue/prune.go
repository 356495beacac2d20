package queue

import (
	"time"

	"github.com/holdgate/holdgate/app/internal/store/internal/sqldb"
)

// PruneRules name what the queue leaves behind. A finished job needs none: River deletes it.
var PruneRules = []sqldb.PruneRule{
	{
		Change: `DELETE FROM paced`, Table: "paced", Key: "installation, repo_id, subject",
		Where: `due < $1`, Age: time.Hour,
	},
	{
		Change: `DELETE FROM pauses`, Table: "pauses", Key: "installation",
		Where: `ends_at < $1`, Age: time.Hour,
	},
	{
		Change: `DELETE FROM crashes`, Table: "crashes", Key: "likeness, server",
		Where: `found_at < $1 AND NOT EXISTS (SELECT 1 FROM queued WHERE queued.likeness = crashes.likeness)`, Age: crashesKeptFor,
	},
	// River itself ends a job that it cannot read.
	{
		Change: `DELETE FROM queued`, Table: "queued", Key: "job_id",
		Where: `due < $1 AND NOT EXISTS (SELECT 1 FROM river_job WHERE id = job_id AND finalized_at IS NULL)`, Age: time.Hour,
	},
}
