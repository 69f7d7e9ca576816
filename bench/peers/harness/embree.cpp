// Embree on one thread, with boxes as user geometry. Its trees are float32, so in float64 they hold
// bounds rounded outward, and the callbacks decide. It has no box query: a sphere stands in.
#include <embree4/rtcore.h>

#include "harness.hpp"

namespace {

float down(Real x) { return float(x) > x ? std::nextafterf(x, -INFINITY) : float(x); }
float up(Real x) { return -down(-x); }

struct Tree {
    struct RayContext {
        RTCRayQueryContext base;
        Closest* closest;
    };

    const Box* boxes;
    float half;
    RTCScene scene;
    RTCGeometry geometry;

    Tree(RTCDevice device, const Scene& s, const Box* from, size_t n, RTCBuildQuality quality)
        : boxes(from), half(s.scale / 2), scene(rtcNewScene(device)),
          geometry(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER)) {
        if (quality != RTC_BUILD_QUALITY_MEDIUM) {
            rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
            rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
        }
        rtcSetGeometryBuildQuality(geometry, quality);
        rtcSetGeometryUserPrimitiveCount(geometry, n);
        rtcSetGeometryUserData(geometry, this);
        rtcSetGeometryBoundsFunction(geometry, bounds, nullptr);
        rtcSetGeometryIntersectFunction(geometry, intersect);
        rtcAttachGeometry(scene, geometry);
        commit();
    }
    Tree(const Tree&) = delete;
    ~Tree() {
        rtcReleaseGeometry(geometry);
        rtcReleaseScene(scene);
    }
    void commit() {
        rtcCommitGeometry(geometry);
        rtcCommitScene(scene);
    }

    static void bounds(const RTCBoundsFunctionArguments* a) {
        auto* tree = static_cast<const Tree*>(a->geometryUserPtr);
        const Box& b = tree->boxes[a->primID];
        *a->bounds_o = {down(b.min[0]), down(b.min[1]), D == 3 ? down(b.min[D - 1]) : -tree->half, 0,
                        up(b.max[0]),   up(b.max[1]),   D == 3 ? up(b.max[D - 1]) : tree->half,    0};
    }
    static void intersect(const RTCIntersectFunctionNArguments* a) {
        Closest* closest = reinterpret_cast<RayContext*>(a->context)->closest;
        if (closest->consider(static_cast<const Tree*>(a->geometryUserPtr)->boxes[a->primID]))
            reinterpret_cast<RTCRayHit*>(a->rayhit)->ray.tfar = closest->best;
    }

    Tally closest(const Ray& r) const {
        Closest closest(r);
        RayContext context{{}, &closest};
        rtcInitRayQueryContext(&context.base);
        RTCIntersectArguments arguments;
        rtcInitIntersectArguments(&arguments);
        arguments.context = &context.base;
        RTCRayHit h{};
        h.ray = {float(r.origin[0]), float(r.origin[1]), D == 3 ? float(r.origin[D - 1]) : 0, float(r.tmin),
                 float(r.dir[0]),    float(r.dir[1]),    D == 3 ? float(r.dir[D - 1]) : 0,    0,
                 float(r.tmax),      ~0u, 0, 0};
        h.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene, &h, &arguments);
        return closest.tally();
    }

    // visit calls f(id, radius) for candidates near p. f returns whether it shrank the radius.
    template <class F>
    void visit(const Real* p, Real radius, F f) const {
        float rounding = 0;
        for (int k = 0; k < D; k++) rounding += std::abs(p[k]) * 2e-7f;
        RTCPointQuery query{float(p[0]), float(p[1]), D == 3 ? float(p[D - 1]) : 0, 0, padded(radius) + rounding};
        RTCPointQueryContext context;
        rtcInitPointQueryContext(&context);
        auto call = [](RTCPointQueryFunctionArguments* a) { return (*static_cast<F*>(a->userPtr))(a->primID, a->query->radius); };
        rtcPointQuery(scene, &query, &context, call, &f);
    }
    static float padded(Real radius) { return radius * 1.00001f; }

    template <class Test>
    Tally list(std::vector<unsigned>& ids, const Sphere& s, Test test) const {
        visit(s.center, s.radius, [&](unsigned id, float&) {
            if (test(boxes[id])) ids.push_back(id);
            return false;
        });
        return drain(ids);
    }

    Tally nearest(const Real* p) const {
        std::pair<Real, unsigned> best[neighbours];
        int count = 0;
        visit(p, INFINITY, [&](unsigned id, float& radius) {
            Real d = distSq(boxes[id], p);
            if (count == neighbours && d >= best[count - 1].first) return false;
            int i = count < neighbours ? count++ : count - 1;
            for (; i > 0 && best[i - 1].first > d; i--) best[i] = best[i - 1];
            best[i] = {d, id};
            if (count == neighbours) radius = padded(std::sqrt(best[count - 1].first));
            return count == neighbours;
        });
        return {count, count ? std::sqrt(double(best[count - 1].first)) : 0};
    }

    std::vector<std::pair<unsigned, unsigned>> found;
    Tally pairs() {
        auto collect = [](void* self, RTCCollision* c, unsigned n) {
            auto* tree = static_cast<Tree*>(self);
            for (; n > 0; n--, c++)
                if (c->primID0 < c->primID1 && overlaps(tree->boxes[c->primID0], tree->boxes[c->primID1]))
                    tree->found.emplace_back(c->primID0, c->primID1);
        };
        rtcCollide(scene, scene, collect, this);
        return drain(found);
    }
};

Sphere circumscribed(const Box& b) {
    Sphere s{};
    for (int k = 0; k < D; k++) {
        s.center[k] = (b.min[k] + b.max[k]) / 2;
        s.radius += (b.max[k] - b.min[k]) * (b.max[k] - b.min[k]);
    }
    s.radius = std::sqrt(s.radius) / 2;
    return s;
}

struct Embree {
    const Scene& scene;
    RTCDevice device = rtcNewDevice("threads=1");
    std::unique_ptr<Tree> still, moving, built;
    std::vector<unsigned> ids;

    explicit Embree(const Scene& s) : scene(s) {
        if (!device) fail("Embree does not start on this CPU");
        rtcSetDeviceErrorFunction(device, [](void*, RTCError, const char* why) { fail(why); }, nullptr);
    }

    Tally frame(size_t number) {
        if (number % rebuildPeriod == 0)
            moving = std::make_unique<Tree>(device, scene, scene.moved.data(), scene.moved.size(), RTC_BUILD_QUALITY_REFIT);
        else
            moving->commit();
        return moving->pairs();
    }

    Pass plan(const std::string& verb, size_t n) {
        if (verb == "load")
            return {[this, n] {
                        built = std::make_unique<Tree>(device, scene, scene.boxes.data(), n, RTC_BUILD_QUALITY_LOW);
                        return Tally{int64_t(n)};
                    },
                    [this] { built.reset(); }};
        if (verb == "frame") return {[this, n] { return frame(n); }};
        if (!still) still = std::make_unique<Tree>(device, scene, scene.boxes.data(), scene.boxes.size(), RTC_BUILD_QUALITY_MEDIUM);
        Tree* tree = still.get();
        if (verb == "box")
            return each(scene.queries, n, [this, tree](const Box& q) {
                return tree->list(ids, circumscribed(q), [&](const Box& b) { return overlaps(b, q); });
            });
        if (verb == "sphere")
            return each(scene.spheres, n, [this, tree](const Sphere& s) {
                return tree->list(ids, s, [&](const Box& b) { return touches(b, s); });
            });
        if (verb == "ray") return each(scene.rays, n, [tree](const Ray& r) { return tree->closest(r); });
        if (verb == "nearest") return each(scene.spheres, n, [tree](const Sphere& s) { return tree->nearest(s.center); });
        if (verb == "pairs") return {[tree] { return tree->pairs(); }};
        return {};
    }
};

}  // namespace

int main() { return serve<Embree>(); }
