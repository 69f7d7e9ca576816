package measure

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// Job is one step of a run.
type Job struct {
	Labels []string
	Run    func() error
}

// RunAll runs the jobs in order, and shows each on progress as it starts. It clears them as it
// goes, so that the scenes they hold can be freed.
func RunAll(jobs []Job, progress io.Writer) error {
	start := time.Now()
	for i, job := range jobs {
		jobs[i] = Job{}
		name := strings.Join(job.Labels, " ")
		fmt.Fprintf(progress, "[%d/%d, %.0fs] %s\n", i+1, len(jobs), time.Since(start).Seconds(), name)
		if err := job.Run(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
