package abi

// Batch is a Walk for many queries of one shape. The partner of each entry is a member, that is, the
// position of its query. Each output is two words: the member, then the value, unless the mode is Grouped.
//
// The queue keeps its order, so all outputs of a member come before those of the one queued after it.
type Batch = Walk
