module github.com/broadside/broadside/bench/peers

go 1.24.0

require (
	github.com/ByteArena/box2d v1.0.2
	github.com/dhconnelly/rtreego v1.2.0
	github.com/go-gl/mathgl v1.2.0
	github.com/paulmach/orb v0.14.0
	github.com/peterstace/simplefeatures v0.50.0
	github.com/broadside/broadside v0.0.0
	github.com/stretchr/testify v1.11.1
	github.com/tidwall/rtree v1.10.0
	gonum.org/v1/gonum v0.17.0
)

require (
	github.com/davecgh/go-spew v1.1.1 // indirect
	github.com/klauspost/cpuid/v2 v2.4.2 // indirect
	github.com/pmezard/go-difflib v1.0.0 // indirect
	github.com/tidwall/geoindex v1.7.0 // indirect
	golang.org/x/sys v0.41.0 // indirect
	golang.org/x/text v0.34.0 // indirect
	gopkg.in/yaml.v3 v3.0.1 // indirect
)

replace github.com/broadside/broadside => ../..
