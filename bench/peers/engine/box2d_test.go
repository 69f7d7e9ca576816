package engine

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/ByteArena/box2d"
	"github.com/stretchr/testify/require"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/trees"
)

const steps = 600

// The engine's rules that Body cannot express. Nothing else may explain a difference.
const (
	ruleLate   = "rule: a parted contact lasts until the next step begins"
	ruleAsleep = "rule: a parted contact lasts while neither body is awake"
	ruleJoint  = "rule: jointed bodies have no contact"
	ruleEdges  = "rule: two edges have no contact"
	ruleGroup  = "rule: a positive group overrides masks only within itself"
	ruleOwner  = "rule: one body's fixtures have no contact, whatever their groups"
)

// What else a run counts.
const (
	compared     = "contacts compared"
	beganEvent   = "began"
	endedEvent   = "ended"
	bothEvents   = "ended and began in one step"
	sleepingBody = "steps of sleeping bodies"
	reusedID     = "ids reused in one step"
	newFilter    = "filters changed"
)

func TestContactsAndEventsEqualBox2Ds(t *testing.T) {
	for name, c := range map[string]struct {
		build func(*box2d.B2World) (edit func(step int))
		meets []string
	}{
		"pyramid": {pyramid, []string{sleepingBody}},
		"tumbler": {tumbler, []string{ruleJoint}},
		"churn":   {churn, []string{bothEvents, reusedID, newFilter, ruleGroup, ruleOwner, ruleEdges, ruleAsleep}},
	} {
		t.Run(name, func(t *testing.T) {
			world := box2d.MakeB2World(box2d.MakeB2Vec2(0, -10))
			world.SetContactFilter(&box2d.B2ContactFilter{}) // this port filters nothing by default
			edit := c.build(&world)
			r := referee{mirror: mirror{
				world:  &world,
				broad:  new(trees.Broadphase2[float64]),
				groups: map[*box2d.B2Body]int32{},
				seen:   tally{},
			}}
			for step := range steps {
				edit(step)
				r.step(t, step)
			}
			require.NoError(t, r.broad.Validate())
			for _, what := range slices.Sorted(maps.Keys(r.seen)) {
				t.Logf("%7d %s", r.seen[what], what)
			}
			for _, what := range append(c.meets, beganEvent, endedEvent, ruleLate) {
				require.Positive(t, r.seen[what], "this world should exercise %q", what)
			}
		})
	}
}

// referee steps both sides and compares them.
type referee struct {
	mirror
	theirs  contacts                // after the last step, without those that a rule keeps alive
	refused map[broadside.Pair]bool // our contacts that a rule refuses
}

func (r *referee) step(t *testing.T, step int) {
	r.world.Step(1.0/60, 8, 3)
	r.sync(t)
	began, ended := r.broad.Step()
	theirs := r.overlapping(t, step)

	refused := map[broadside.Pair]bool{}
	ours := r.broad.AppendContacts(nil)
	for _, p := range ours {
		if rule := refusal(r.fixtures[p.A], r.fixtures[p.B]); rule != "" {
			r.seen[rule]++
			refused[p] = true
		}
	}
	require.Equal(t, onlyIn(theirs, nil), without(ours, refused), "contacts of step %d", step)
	r.seen[compared] += len(theirs)

	// A new filter can make a rule start or stop refusing a pair whose boxes go on overlapping.
	// That is an event for the engine alone.
	gained, lost := without(began, refused), without(ended, r.refused)
	for _, p := range ours {
		switch {
		case refused[p] == r.refused[p] || slices.Contains(began, p):
		case refused[p]:
			lost = append(lost, p)
		default:
			gained = append(gained, p)
		}
	}
	slices.SortFunc(gained, comparePairs)
	slices.SortFunc(lost, comparePairs)
	require.Equal(t, onlyIn(theirs, r.theirs), gained, "began in step %d", step)
	require.Equal(t, onlyIn(r.theirs, theirs), lost, "ended in step %d", step)

	r.seen[beganEvent] += len(gained)
	r.seen[endedEvent] += len(lost)
	for _, p := range gained {
		if slices.Contains(lost, p) {
			r.seen[bothEvents]++
		}
	}
	r.theirs, r.refused = theirs, refused
}

// overlapping returns the engine's contacts without those that it keeps although their fat boxes
// have parted, each of which it holds to ruleLate or ruleAsleep.
func (r *referee) overlapping(t *testing.T, step int) contacts {
	all := contactsOf(r.world)
	parted := map[broadside.Pair]string{}
	for p, c := range all {
		if !r.world.M_contactManager.M_broadPhase.TestOverlap(int(p.A), int(p.B)) {
			parted[p] = ruleAsleep
			if awake(c.GetFixtureA().GetBody()) || awake(c.GetFixtureB().GetBody()) {
				parted[p] = ruleLate
			}
			delete(all, p)
		}
	}
	r.world.Step(0, 0, 0) // moves nothing, and runs the pass with which the next step would begin
	left := contactsOf(r.world)
	for p, rule := range parted {
		require.True(t, left[p] == nil || rule == ruleAsleep, "step %d: %v outlives %q", step, p, rule)
		if left[p] == nil {
			rule = ruleLate // its body may have been woken by that pass
		}
		r.seen[rule]++
	}
	return all
}

// refusal names the rule by which the engine makes no contact for a pair of ours, if there is one.
func refusal(a, b *box2d.B2Fixture) string {
	for edge := a.GetBody().GetJointList(); edge != nil; edge = edge.Next {
		if edge.Other == b.GetBody() && !edge.Joint.IsCollideConnected() {
			return ruleJoint
		}
	}
	groupA, groupB := a.GetFilterData().GroupIndex, b.GetFilterData().GroupIndex
	switch {
	case a.GetType() == box2d.B2Shape_Type.E_edge && b.GetType() == box2d.B2Shape_Type.E_edge:
		return ruleEdges
	case a.GetBody() == b.GetBody() && groupA != groupB && min(groupA, groupB) < 0:
		return ruleOwner
	case groupA != groupB && max(groupA, groupB) > 0 && !new(box2d.B2ContactFilter).ShouldCollide(a, b):
		return ruleGroup
	}
	return ""
}

// onlyIn returns, sorted, the pairs of the contacts that are in a and not in b.
func onlyIn(a, b contacts) []broadside.Pair {
	var pairs []broadside.Pair
	for p, c := range a {
		if b[p] != c {
			pairs = append(pairs, p)
		}
	}
	slices.SortFunc(pairs, comparePairs)
	return pairs
}

func without(pairs []broadside.Pair, drop map[broadside.Pair]bool) (kept []broadside.Pair) {
	for _, p := range pairs {
		if !drop[p] {
			kept = append(kept, p)
		}
	}
	return kept
}

func comparePairs(p, q broadside.Pair) int {
	return cmp.Or(cmp.Compare(p.A, q.A), cmp.Compare(p.B, q.B))
}
