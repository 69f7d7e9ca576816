// Bullet's btDbvt, built by inserts: optimizeTopDown makes its queries no faster.
// A frame refits it, as Bullet's soft bodies do, or now and then builds it anew.
#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include "harness.hpp"

namespace {

static_assert(sizeof(btScalar) == sizeof(Real), "BT_USE_DOUBLE_PRECISION must follow REAL");

btVector3 vector(const Real* p, Real z = 0) { return {p[0], p[1], D == 3 ? p[D - 1] : z}; }

Box plain(const btDbvtVolume& v) {
    Box b;
    for (int k = 0; k < D; k++) b.min[k] = v.Mins()[k], b.max[k] = v.Maxs()[k];
    return b;
}

template <class F>
struct OnLeaf final : btDbvt::ICollide {
    F f;
    explicit OnLeaf(F f) : f(f) {}
    void Process(const btDbvtNode* leaf) override { f(leaf); }
};

struct PairList final : btDbvt::ICollide {
    std::vector<std::pair<int, int>> found;
    void Process(const btDbvtNode* a, const btDbvtNode* b) override { found.emplace_back(a->dataAsInt, b->dataAsInt); }
};

struct Bullet {
    const Scene& scene;
    btDbvt still, moving, built;
    btNodeStack stack;
    PairList pairList;
    std::vector<int> ids;

    explicit Bullet(const Scene& s) : scene(s) {}

    btDbvtVolume volume(const Box& b) const {
        return btDbvtVolume::FromMM(vector(b.min, -scene.scale / 2), vector(b.max, scene.scale / 2));
    }

    Tally fill(btDbvt& tree, const std::vector<Box>& boxes, size_t n) const {
        tree.m_leaves = 0;  // clear leaves the count as it was
        for (size_t i = 0; i < n; i++) tree.insert(volume(boxes[i]), nullptr)->dataAsInt = i;
        return {tree.m_leaves};
    }

    void refit(btDbvtNode* node) const {
        if (node->isleaf()) {
            node->volume = volume(scene.moved[node->dataAsInt]);
            return;
        }
        refit(node->childs[0]);
        refit(node->childs[1]);
        Merge(node->childs[0]->volume, node->childs[1]->volume, node->volume);
    }

    Tally pairs(btDbvt& tree) {
        tree.collideTTpersistentStack(tree.m_root, tree.m_root, pairList);
        return drain(pairList.found);
    }

    Tally frame(size_t number) {
        if (number % rebuildPeriod == 0) {
            moving.clear();
            fill(moving, scene.moved, scene.moved.size());
        } else {
            refit(moving.m_root);
        }
        return pairs(moving);
    }

    template <class Test>
    Tally list(const Box& q, Test test) {
        OnLeaf collect([&](const btDbvtNode* leaf) {
            if (test(leaf)) ids.push_back(leaf->dataAsInt);
        });
        still.collideTVNoStackAlloc(still.m_root, volume(q), stack, collect);
        return drain(ids);
    }

    // A ray test cannot be shortened once it runs, so it is run again at twice the length until it hits.
    Tally ray(const Ray& r) {
        Closest closest(r);
        OnLeaf consider([&](const btDbvtNode* leaf) { closest.consider(plain(leaf->volume)); });
        btVector3 from = vector(r.origin), inverse = vector(closest.inverse, BT_LARGE_FLOAT), none(0, 0, 0);
        unsigned signs[3] = {inverse[0] < 0, inverse[1] < 0, inverse[2] < 0};
        for (Real length = 4 * scene.scale;; length *= 2) {
            still.rayTestInternal(still.m_root, from, from, inverse, signs, length, none, none, stack, consider);
            if (closest.best <= length) return closest.tally();
        }
    }

    Pass plan(const std::string& verb, size_t n) {
        if (verb == "load" || verb == "insert") return {[this, n] { return fill(built, scene.boxes, n); }, [this] { built.clear(); }};
        if (verb == "frame") return {[this, n] { return frame(n); }};
        if (still.empty()) fill(still, scene.boxes, scene.boxes.size());
        if (verb == "box")
            return each(scene.queries, n, [this](const Box& q) { return list(q, [](const btDbvtNode*) { return true; }); });
        if (verb == "sphere")
            return each(scene.spheres, n, [this](const Sphere& s) {
                return list(around(s), [&](const btDbvtNode* leaf) { return touches(plain(leaf->volume), s); });
            });
        if (verb == "ray") return each(scene.rays, n, [this](const Ray& r) { return ray(r); });
        if (verb == "pairs") return {[this] { return pairs(still); }};
        return {};
    }
};

}  // namespace

int main() { return serve<Bullet>(); }
