package abi

// Batch is a Walk for many queries of one kind. The partner of each entry is a member, that is, the
// position of its query. Each output is two words: the member, then the value.
type Batch = Walk
