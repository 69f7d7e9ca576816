// What the C++ peers share. Each is built once for a width (-DREAL) and a dimension (-DDIMS).
//
// The program reads a scene from standard input, in the memory layout of Broadside's shapes, then
// lines "verb units". To each it answers "nanoseconds hits distance". A line "frame number" has the
// moved boxes after it. Frame 0 begins a run, and its time does not count.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

using Real = REAL;
constexpr int D = DIMS;
constexpr int neighbours = NEIGHBOURS;

// A tree that is only refitted gets slower without bound, so one frame in this many builds it anew.
// On 100,000 uniform boxes that gives Embree and Bullet about their least mean frame.
constexpr size_t rebuildPeriod = 24;

struct Box { Real min[D], max[D]; };
struct Sphere { Real center[D], radius; };
struct Ray { Real origin[D], dir[D], tmin, tmax; };

struct Scene {
    std::vector<Box> boxes, moved, queries;
    std::vector<Sphere> spheres;  // their centres are the points of nearest-neighbour queries
    std::vector<Ray> rays;
    Real scale;  // a typical box's side, and so a 2D box's thickness in a 3D library
};

struct Tally {
    int64_t hits = 0;
    double distance = 0;
};

// Pass is one piece of work. Only run is timed.
struct Pass {
    std::function<Tally()> run;
    std::function<void()> before = [] {};
};

[[noreturn]] inline void fail(const std::string& why) {
    std::fprintf(stderr, "%s\n", why.c_str());
    std::exit(1);
}

inline bool overlaps(const Box& a, const Box& b) {
    bool all = true;
    for (int k = 0; k < D; k++) all &= (a.min[k] <= b.max[k]) & (b.min[k] <= a.max[k]);
    return all;
}

inline Real distSq(const Box& b, const Real* p) {
    Real sum = 0;
    for (int k = 0; k < D; k++) {
        Real d = std::max(std::max(b.min[k] - p[k], p[k] - b.max[k]), Real(0));
        sum += d * d;
    }
    return sum;
}

inline bool touches(const Box& b, const Sphere& s) { return distSq(b, s.center) <= s.radius * s.radius; }

// around gives a box that holds all that touches s, however the distance rounds.
inline Box around(const Sphere& s) {
    Box b;
    for (int k = 0; k < D; k++) {
        Real reach = s.radius + (s.radius + std::abs(s.center[k])) * 4 * std::numeric_limits<Real>::epsilon();
        b.min[k] = s.center[k] - reach;
        b.max[k] = s.center[k] + reach;
    }
    return b;
}

// Closest keeps the first entry of a ray into the boxes that it is shown.
struct Closest {
    const Ray& ray;
    Real inverse[D], best;
    bool found = false;

    explicit Closest(const Ray& r) : ray(r), best(r.tmax) {
        for (int k = 0; k < D; k++) inverse[k] = 1 / r.dir[k];
    }
    bool consider(const Box& b) {
        Real entry = ray.tmin, exit = best;
        for (int k = 0; k < D; k++) {
            Real s = (b.min[k] - ray.origin[k]) * inverse[k], t = (b.max[k] - ray.origin[k]) * inverse[k];
            entry = std::max(entry, std::min(s, t));
            exit = std::min(exit, std::max(s, t));
        }
        if (entry > exit) return false;
        best = entry;
        return found = true;
    }
    Tally tally() const { return found ? Tally{1, best} : Tally{}; }
};

// each is the pass that asks the first n of some queries.
template <class Query, class Ask>
Pass each(const std::vector<Query>& queries, size_t n, Ask ask) {
    return {[&queries, n, ask] {
        Tally sum;
        for (size_t i = 0; i < n; i++) {
            Tally t = ask(queries[i]);
            sum.hits += t.hits;
            sum.distance += t.distance;
        }
        return sum;
    }};
}

// drain counts and empties a list of results. Peers list theirs, as Broadside does.
template <class T>
Tally drain(std::vector<T>& results) {
    Tally t{int64_t(results.size())};
    results.clear();
    return t;
}

template <class T>
void receive(std::vector<T>& into, size_t n) {
    into.resize(n);
    if (std::fread(into.data(), sizeof(T), n, stdin) != n) fail("the input ends early");
}

// answer repeats a short pass, so that waking from the pipe does not count against the peer.
inline void answer(const Pass& pass, bool repeatable) {
    using Clock = std::chrono::steady_clock;
    std::chrono::nanoseconds spent{0};
    Tally tally;
    int passes = 0;
    do {
        pass.before();
        auto start = Clock::now();
        tally = pass.run();
        spent += Clock::now() - start;
        passes++;
    } while (repeatable && spent < std::chrono::milliseconds(2));
    std::printf("%lld %lld %.17g\n", (long long)(spent.count() / passes), (long long)tally.hits, tally.distance);
    std::fflush(stdout);
}

// serve runs a Peer, which is made from a Scene and has Pass plan(verb, units).
template <class Peer>
int serve() {
    Scene scene;
    size_t boxes, queries, units;
    double scale;
    char line[128], verb[32];
    if (!std::fgets(line, sizeof line, stdin) || std::sscanf(line, "%zu %zu %lf", &boxes, &queries, &scale) != 3)
        fail("want a line \"boxes queries scale\"");
    scene.scale = scale;
    receive(scene.boxes, boxes);
    receive(scene.queries, queries);
    receive(scene.spheres, queries);
    receive(scene.rays, queries);

    Peer peer(scene);
    while (std::fgets(line, sizeof line, stdin)) {
        if (std::sscanf(line, "%31s %zu", verb, &units) != 2) fail("want a line \"verb units\"");
        bool frame = verb == std::string("frame");
        if (frame) receive(scene.moved, boxes);
        Pass pass = peer.plan(verb, units);
        if (!pass.run) fail(std::string("no such verb: ") + verb);
        answer(pass, !frame);
    }
    return 0;
}
