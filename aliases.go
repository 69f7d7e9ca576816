package broadside

// Box2 is [Box] in 2D.
type Box2[T Float] = Box[T, [2]T]

// Box3 is [Box] in 3D.
type Box3[T Float] = Box[T, [3]T]

// Sphere2 is [Sphere] in 2D.
type Sphere2[T Float] = Sphere[T, [2]T]

// Sphere3 is [Sphere] in 3D.
type Sphere3[T Float] = Sphere[T, [3]T]

// Ray2 is [Ray] in 2D.
type Ray2[T Float] = Ray[T, [2]T]

// Ray3 is [Ray] in 3D.
type Ray3[T Float] = Ray[T, [3]T]

// Sweep2 is [Sweep] in 2D.
type Sweep2[T Float] = Sweep[T, [2]T]

// Sweep3 is [Sweep] in 3D.
type Sweep3[T Float] = Sweep[T, [3]T]

// Plane2 is [Plane] in 2D.
type Plane2[T Float] = Plane[T, [2]T]

// Plane3 is [Plane] in 3D.
type Plane3[T Float] = Plane[T, [3]T]

// Item2 is [Item] in 2D.
type Item2[T Float] = Item[T, [2]T]

// Item3 is [Item] in 3D.
type Item3[T Float] = Item[T, [3]T]

// Hit2 is [Hit] in 2D.
type Hit2[T Float] = Hit[T, [2]T]

// Hit3 is [Hit] in 3D.
type Hit3[T Float] = Hit[T, [3]T]

// Query2 is [Query] in 2D.
type Query2[T Float] = Query[T, [2]T]

// Query3 is [Query] in 3D.
type Query3[T Float] = Query[T, [3]T]

// Crossing2 is [Crossing] in 2D.
type Crossing2[T Float] = Crossing[T, [2]T]

// Crossing3 is [Crossing] in 3D.
type Crossing3[T Float] = Crossing[T, [3]T]

// Capsule2 is [Capsule] in 2D.
type Capsule2[T Float] = Capsule[T, [2]T]

// Capsule3 is [Capsule] in 3D.
type Capsule3[T Float] = Capsule[T, [3]T]

// Transform2 is [Transform] in 2D.
type Transform2[T Float] = Transform[T, [2]T]

// Transform3 is [Transform] in 3D.
type Transform3[T Float] = Transform[T, [3]T]
