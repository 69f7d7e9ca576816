package abi

// The constants that trade one cost against another. None changes an answer. The gains were measured with
// random rays in float32 on an AMD Zen 3, by "go run -C bench/peers . -meshes" with the constant changed.
// Those of the build are in internal/build.

// Batches.
const (
	// Members is the most queries that take turns. More of them make longer passes, with fewer loops that end
	// where the CPU did not expect it, but take more of the first cache. 64 is about 5% quicker than 32, and 128 is no quicker.
	Members = 64
	// FewestMembers is the fewest queries that take turns. Fewer hardly overlap, and so run one by one.
	// Without that, batches of one take 1.8 times as long.
	FewestMembers = 8
	// PrefetchFaces is the size of a mesh from which a batch prefetches. On a million triangles that makes it
	// 1.4 times as fast, and 1.5 to 2 times on a Zen 5. On 100,000 it gains nothing, and on 20,000 or fewer it loses 5% to 10%.
	PrefetchFaces = 100_000
)

// A scene's batch goes along its rays a stretch at a time. Without that, endless rays among 90,000 instances
// on a plain take 8 times as long. Among 300 instances it costs about 3%.
const (
	// A stretch is as long as a sample of the rays needs to meet StretchLeads instances. With 24, crowded
	// scenes take 1.2 to 1.5 times as long.
	StretchLeads = 16
	// The sample is one ray in SampleShare.
	SampleShare = 64
	// MostStretches bounds how often a ray starts at the top of the tree. The last stretch takes all that is left.
	MostStretches = 4
)

// Assembly cannot be preempted, so a kernel returns once it has spent its fuel, after some tens of microseconds.
// A node costs 1, and takes 10 to 15 ns. With less fuel, a long walk makes more calls.
const (
	Fuel = 1024
	// BatchFuel is for a batch, whose steps overlap. A call ends with the round that uses it up.
	BatchFuel = 2048
)

// LeafCost returns the fuel that a leaf costs: about how many nodes take as long.
func (s Search) LeafCost() int {
	if s == FirstCapsule {
		return 16
	}
	return 4
}
