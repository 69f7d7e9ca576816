// Embree on one thread, on a mesh: with the triangle test of meshes.go as a callback, and with its own.
//
// It reads a line "triangles rays", the triangles, and then lines "verb geometry", where the geometry
// is 0 for the callback and 1 for Embree's own. The verb "rays" has rays after it, and no geometry.
#include <embree4/rtcore.h>

#include <cstring>

#include "harness.hpp"

namespace {

struct Vec {
    float x, y, z;
    Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
    Vec cross(Vec o) const { return {y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x}; }
    float dot(Vec o) const { return x * o.x + y * o.y + z * o.z; }
};

struct Triangle { Vec a, b, c; };

bool crosses(const Triangle& tri, const RTCRay& r, float& t) {
    Vec dir{r.dir_x, r.dir_y, r.dir_z}, ab = tri.b - tri.a, ac = tri.c - tri.a;
    Vec from = Vec{r.org_x, r.org_y, r.org_z} - tri.a, p = dir.cross(ac), q = from.cross(ab);
    float inverse = 1 / ab.dot(p), u = from.dot(p) * inverse, v = dir.dot(q) * inverse;
    t = ac.dot(q) * inverse;
    return (u >= 0) & (v >= 0) & (u + v <= 1) & (t >= r.tnear) & (t <= r.tfar);
}

const Triangle& triangleOf(void* mesh, unsigned id) { return static_cast<const Triangle*>(mesh)[id]; }

void bounds(const RTCBoundsFunctionArguments* args) {
    auto [a, b, c] = triangleOf(args->geometryUserPtr, args->primID);
    *args->bounds_o = {std::min({a.x, b.x, c.x}), std::min({a.y, b.y, c.y}), std::min({a.z, b.z, c.z}), 0,
                       std::max({a.x, b.x, c.x}), std::max({a.y, b.y, c.y}), std::max({a.z, b.z, c.z}), 0};
}

void intersect(const RTCIntersectFunctionNArguments* args) {
    auto* h = reinterpret_cast<RTCRayHit*>(args->rayhit);
    float t;
    if (!crosses(triangleOf(args->geometryUserPtr, args->primID), h->ray, t)) return;
    h->ray.tfar = t;
    h->hit.geomID = args->geomID;
    h->hit.primID = args->primID;
}

void occluded(const RTCOccludedFunctionNArguments* args) {
    auto* r = reinterpret_cast<RTCRay*>(args->ray);
    float t;
    if (crosses(triangleOf(args->geometryUserPtr, args->primID), *r, t)) r->tfar = -INFINITY;
}

RTCGeometry withCallbacks(RTCDevice device, std::vector<Triangle>& mesh) {
    RTCGeometry g = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
    rtcSetGeometryUserPrimitiveCount(g, mesh.size());
    rtcSetGeometryUserData(g, mesh.data());
    rtcSetGeometryBoundsFunction(g, bounds, nullptr);
    rtcSetGeometryIntersectFunction(g, intersect);
    rtcSetGeometryOccludedFunction(g, occluded);
    return g;
}

RTCGeometry withTriangles(RTCDevice device, std::vector<Triangle>& mesh) {
    RTCGeometry g = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    void* corners = rtcSetNewGeometryBuffer(g, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec), 3 * mesh.size());
    std::memcpy(corners, mesh.data(), mesh.size() * sizeof(Triangle));
    void* indexes = rtcSetNewGeometryBuffer(g, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(unsigned), mesh.size());
    for (unsigned i = 0; i < 3 * mesh.size(); i++) static_cast<unsigned*>(indexes)[i] = i;
    return g;
}

// build makes a scene of Embree's default quality, which is by the surface area heuristic.
RTCScene build(RTCDevice device, RTCGeometry geometry) {
    RTCScene scene = rtcNewScene(device);
    rtcAttachGeometry(scene, geometry);
    rtcCommitScene(scene);
    return scene;
}

RTCRay convert(const Ray& r) {
    return {r.origin[0], r.origin[1], r.origin[2], r.tmin, r.dir[0], r.dir[1], r.dir[2], 0, r.tmax, ~0u, 0, 0};
}

Tally closest(RTCScene scene, const Ray& r) {
    RTCRayHit h;
    h.ray = convert(r);
    h.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &h);
    return h.hit.geomID == RTC_INVALID_GEOMETRY_ID ? Tally{} : Tally{1, h.ray.tfar};
}

Tally any(RTCScene scene, const Ray& r) {
    RTCRay ray = convert(r);
    rtcOccluded1(scene, &ray);
    return {ray.tfar < 0};
}

}  // namespace

int main() {
    char line[128], verb[32];
    size_t triangles, count, which;
    if (!std::fgets(line, sizeof line, stdin) || std::sscanf(line, "%zu %zu", &triangles, &count) != 2)
        fail("want a line \"triangles rays\"");
    std::vector<Triangle> mesh;
    std::vector<Ray> rays;
    receive(mesh, triangles);

    RTCDevice device = rtcNewDevice("threads=1");
    if (!device) fail("Embree does not start on this CPU");
    rtcSetDeviceErrorFunction(device, [](void*, RTCError, const char* why) { fail(why); }, nullptr);
    RTCGeometry geometries[] = {withCallbacks(device, mesh), withTriangles(device, mesh)};
    for (RTCGeometry g : geometries) rtcCommitGeometry(g);
    RTCScene scenes[] = {build(device, geometries[0]), build(device, geometries[1])};

    while (std::fgets(line, sizeof line, stdin)) {
        if (line == std::string("rays\n")) {
            receive(rays, count);
            continue;
        }
        if (std::sscanf(line, "%31s %zu", verb, &which) != 2 || which > 1) fail("want a line \"verb geometry\"");
        RTCScene& scene = scenes[which];
        Pass pass;
        if (verb == std::string("closest")) pass = each(rays, count, [scene](const Ray& r) { return closest(scene, r); });
        if (verb == std::string("any")) pass = each(rays, count, [scene](const Ray& r) { return any(scene, r); });
        if (verb == std::string("build"))
            pass = {[&] {
                        scene = build(device, geometries[which]);
                        return Tally{int64_t(triangles)};
                    },
                    [&] { rtcReleaseScene(scene); }};
        if (!pass.run) fail(std::string("no such verb: ") + verb);
        answer(pass, true);
    }
    return 0;
}
