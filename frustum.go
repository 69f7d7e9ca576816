package broadside

// DepthRange is the range of clip-space depth that a projection matrix maps the view to.
type DepthRange uint8

const (
	// DepthMinusOneToOne is the convention of OpenGL and mathgl.
	DepthMinusOneToOne DepthRange = iota
	// DepthZeroToOne is the convention of Vulkan, Direct3D, Metal and WebGPU, reversed or not.
	DepthZeroToOne
)

// AppendFrustum appends the six planes of a view-projection matrix, for [InFrustum]: left, right,
// bottom, top, lowest depth and highest depth. The matrix is column-major and multiplies column
// vectors, as mathgl's does. A Direct3D matrix, which is row-major and multiplies row vectors, has
// the same order in memory: pass it untransposed. The normals are not scaled to unit length.
func AppendFrustum[T Float](dst []Plane3[T], viewProjection [16]T, depth DepthRange) []Plane3[T] {
	m := &viewProjection
	for row := range 3 {
		var low, high [4]T
		for col := range 4 {
			w, c := m[4*col+3], m[4*col+row]
			low[col], high[col] = w+c, w-c
			if row == 2 && depth == DepthZeroToOne {
				low[col] = c
			}
		}
		dst = append(dst, Plane3[T]{[3]T(low[:3]), low[3]}, Plane3[T]{[3]T(high[:3]), high[3]})
	}
	return dst
}
