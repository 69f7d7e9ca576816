// Boost.Geometry's R-tree: packed for queries and for each frame, and with linear splits for inserts.
#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <boost/geometry.hpp>
#include <boost/geometry/index/rtree.hpp>
#include <boost/iterator/function_output_iterator.hpp>

#include "harness.hpp"

namespace {

namespace bg = boost::geometry;
namespace bgi = bg::index;

using Point = bg::model::point<Real, D, bg::cs::cartesian>;
using Bounds = bg::model::box<Point>;
using Entry = std::pair<Bounds, unsigned>;
using Tree = bgi::rtree<Entry, bgi::linear<16>>;

Point point(const Real* p) {
    Point q;
    bg::set<0>(q, p[0]);
    bg::set<1>(q, p[1]);
    bg::set<D - 1>(q, p[D - 1]);
    return q;
}

Bounds bounds(const Box& b) { return {point(b.min), point(b.max)}; }

Box plain(const Bounds& b) {
    Box p;
    p.min[0] = bg::get<0, 0>(b), p.min[1] = bg::get<0, 1>(b), p.min[D - 1] = bg::get<0, D - 1>(b);
    p.max[0] = bg::get<1, 0>(b), p.max[1] = bg::get<1, 1>(b), p.max[D - 1] = bg::get<1, D - 1>(b);
    return p;
}

std::vector<Entry> entriesOf(const std::vector<Box>& boxes) {
    std::vector<Entry> entries;
    for (const Box& b : boxes) entries.emplace_back(bounds(b), entries.size());
    return entries;
}

template <class Predicate, class F>
void visit(const Tree& tree, const Predicate& predicate, F f) {
    tree.query(predicate, boost::make_function_output_iterator(f));
}

struct Boost {
    const Scene& scene;
    std::vector<Entry> entries, moved;
    Tree still, built;
    std::vector<unsigned> ids;
    std::vector<std::pair<unsigned, unsigned>> found;

    explicit Boost(const Scene& s) : scene(s), entries(entriesOf(s.boxes)), still(entries) {}

    // Asking in the tree's own order keeps its nodes in the cache.
    Tally pairs(const Tree& tree) {
        for (const Entry& a : tree)
            visit(tree, bgi::intersects(a.first), [&](const Entry& b) {
                if (a.second < b.second) found.emplace_back(a.second, b.second);
            });
        return drain(found);
    }

    Tally box(const Box& q) {
        visit(still, bgi::intersects(bounds(q)), [&](const Entry& e) { ids.push_back(e.second); });
        return drain(ids);
    }

    Tally sphere(const Sphere& s) {
        visit(still, bgi::intersects(bounds(around(s))), [&](const Entry& e) {
            if (touches(plain(e.first), s)) ids.push_back(e.second);
        });
        return drain(ids);
    }

    // A query cannot be shortened once it runs, so the ray goes in pieces that double in length.
    Tally ray(const Ray& r) {
        Closest closest(r);
        for (Real from = r.tmin, step = 4 * scene.scale; from < closest.best; from += step, step *= 2) {
            Real a[D], b[D];
            for (int k = 0; k < D; k++) {
                a[k] = r.origin[k] + from * r.dir[k];
                b[k] = r.origin[k] + (from + step) * r.dir[k];
            }
            bg::model::segment<Point> piece(point(a), point(b));
            visit(still, bgi::intersects(piece), [&](const Entry& e) { closest.consider(plain(e.first)); });
        }
        return closest.tally();
    }

    Tally nearest(const Real* p) {
        Real farthest = 0;
        visit(still, bgi::nearest(point(p), neighbours), [&](const Entry& e) {
            ids.push_back(e.second);
            farthest = std::max(farthest, distSq(plain(e.first), p));
        });
        return {drain(ids).hits, std::sqrt(double(farthest))};
    }

    Pass plan(const std::string& verb, size_t n) {
        if (verb == "box") return each(scene.queries, n, [this](const Box& q) { return box(q); });
        if (verb == "sphere") return each(scene.spheres, n, [this](const Sphere& s) { return sphere(s); });
        if (verb == "ray") return each(scene.rays, n, [this](const Ray& r) { return ray(r); });
        if (verb == "nearest") return each(scene.spheres, n, [this](const Sphere& s) { return nearest(s.center); });
        if (verb == "pairs") return {[this] { return pairs(still); }};
        if (verb == "frame") return {[this] { return pairs(Tree(moved)); }, [this] { moved = entriesOf(scene.moved); }};
        if (verb != "load" && verb != "insert") return {};
        return {[this, n, packed = verb == "load"] {
                    if (packed) built = Tree(entries.begin(), entries.begin() + n);
                    else built.insert(entries.begin(), entries.begin() + n);
                    return Tally{int64_t(built.size())};
                },
                [this] { built.clear(); }};
    }
};

}  // namespace

int main() { return serve<Boost>(); }
