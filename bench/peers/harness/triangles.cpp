// Embree on one thread, with its own triangles and default settings.
//
// It reads a line "vertices triangles instances rays", those four lists, and then lines "verb units".
// If there are instances, the verbs search them. The verb "point" finds the point closest to each ray's origin.
#include <embree4/rtcore.h>

#include "harness.hpp"

namespace {

struct Vec {
    float x, y, z;
    Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
    Vec operator*(float s) const { return {x * s, y * s, z * s}; }
    float dot(Vec o) const { return x * o.x + y * o.y + z * o.z; }
};

struct Triangle { unsigned a, b, c; };
struct Transform { Vec x, y, z, origin; };

std::vector<Vec> vertices;
std::vector<Triangle> triangles;

// offset returns the way to p from the nearest point of a triangle. It tries corners, edges and the face in turn.
Vec offset(Vec p, Vec a, Vec b, Vec c) {
    Vec ab = b - a, ac = c - a, fromA = p - a, fromB = p - b, fromC = p - c;
    float abA = ab.dot(fromA), acA = ac.dot(fromA);
    if (abA <= 0 && acA <= 0) return fromA;
    float abB = ab.dot(fromB), acB = ac.dot(fromB);
    if (abB >= 0 && acB <= abB) return fromB;
    float abC = ab.dot(fromC), acC = ac.dot(fromC);
    if (acC >= 0 && abC <= acC) return fromC;
    float onC = abA * acB - abB * acA, onB = abC * acA - abA * acC, onA = abB * acC - abC * acB;
    if (onC <= 0 && abA >= 0 && abB <= 0) return fromA - ab * (abA / (abA - abB));
    if (onB <= 0 && acA >= 0 && acC <= 0) return fromA - ac * (acA / (acA - acC));
    if (onA <= 0 && acB >= abB && abC >= acC) return fromB - (c - b) * ((acB - abB) / (acB - abB + abC - acC));
    float per = 1 / (onA + onB + onC);
    return fromA - ab * (onB * per) - ac * (onC * per);
}

bool narrow(RTCPointQueryFunctionArguments* args) {
    RTCPointQuery& q = *args->query;
    Triangle t = triangles[args->primID];
    Vec off = offset({q.x, q.y, q.z}, vertices[t.a], vertices[t.b], vertices[t.c]);
    float distSq = off.dot(off);
    if (!(distSq < q.radius * q.radius)) return false;
    q.radius = std::sqrt(distSq);
    return true;
}

RTCScene buildMesh(RTCDevice device) {
    RTCGeometry g = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    // Embree may read sixteen bytes at the last vertex, so the list has a spare one.
    rtcSetSharedGeometryBuffer(g, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices.data(), 0, sizeof(Vec), vertices.size() - 1);
    rtcSetSharedGeometryBuffer(g, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles.data(), 0, sizeof(Triangle), triangles.size());
    rtcCommitGeometry(g);
    RTCScene scene = rtcNewScene(device);
    rtcAttachGeometry(scene, g);
    rtcReleaseGeometry(g);
    rtcCommitScene(scene);
    return scene;
}

RTCScene buildInstances(RTCDevice device, RTCScene mesh, const std::vector<Transform>& places) {
    RTCScene scene = rtcNewScene(device);
    for (const Transform& place : places) {
        RTCGeometry g = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(g, mesh);
        rtcSetGeometryTransform(g, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &place);
        rtcCommitGeometry(g);
        rtcAttachGeometry(scene, g);
        rtcReleaseGeometry(g);
    }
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

Tally point(RTCScene scene, const Ray& r) {
    RTCPointQuery q = {r.origin[0], r.origin[1], r.origin[2], 0, INFINITY};
    RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(scene, &q, &context, narrow, nullptr);
    return {1, q.radius * q.radius};
}

}  // namespace

int main() {
    char line[128], verb[32];
    size_t counts[4], units;
    if (!std::fgets(line, sizeof line, stdin) || std::sscanf(line, "%zu %zu %zu %zu", counts, counts + 1, counts + 2, counts + 3) != 4)
        fail("want a line \"vertices triangles instances rays\"");
    std::vector<Transform> places;
    std::vector<Ray> rays;
    receive(vertices, counts[0]);
    receive(triangles, counts[1]);
    receive(places, counts[2]);
    receive(rays, counts[3]);
    vertices.emplace_back();

    RTCDevice device = rtcNewDevice("threads=1");
    if (!device) fail("Embree does not start on this CPU");
    rtcSetDeviceErrorFunction(device, [](void*, RTCError, const char* why) { fail(why); }, nullptr);
    RTCScene scene = buildMesh(device);
    if (!places.empty()) scene = buildInstances(device, scene, places);

    while (std::fgets(line, sizeof line, stdin)) {
        if (std::sscanf(line, "%31s %zu", verb, &units) != 2) fail("want a line \"verb units\"");
        Pass pass;
        if (verb == std::string("closest")) pass = each(rays, units, [scene](const Ray& r) { return closest(scene, r); });
        if (verb == std::string("any")) pass = each(rays, units, [scene](const Ray& r) { return any(scene, r); });
        if (verb == std::string("point")) pass = each(rays, units, [scene](const Ray& r) { return point(scene, r); });
        if (verb == std::string("build"))
            pass = {[&] {
                        scene = buildMesh(device);
                        return Tally{int64_t(triangles.size())};
                    },
                    [&] { rtcReleaseScene(scene); }};
        if (!pass.run) fail(std::string("no such verb: ") + verb);
        answer(pass, true);
    }
    return 0;
}
