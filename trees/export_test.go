package trees

import "github.com/broadside/broadside/internal/engine"

// StepWork returns the counts of p's last step.
func StepWork(p *Broadphase2[float32]) engine.StepWork { return engine.StepWork2F32(p.source().Handle) }
