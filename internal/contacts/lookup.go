package contacts

import "github.com/broadside/broadside"

// lookupsAtOnce is how many lookups start together, so that their waits for memory overlap.
const lookupsAtOnce = 32

// lookup is where the contacts of a body start.
type lookup struct {
	id         int32
	page, from int    // of those in which it is A
	place      uint32 // of the first in which it is B
	link       link   // at that place
}

// lookUp appends each contact of the touched bodies once. It may leave out those that the last step found.
func (s *Set) lookUp(dst []broadside.Pair, butLast bool) []broadside.Pair {
	if s.Len() == 0 {
		return dst
	}
	var memory [lookupsAtOnce]lookup
	for rest := s.touched; len(rest) > 0; {
		some := memory[:0]
		for ; len(rest) > 0 && len(some) < cap(some); rest = rest[1:] {
			if !s.listed(rest[0], butLast) {
				some = append(some, lookup{id: rest[0]})
			}
		}
		s.start(some)
		for i := range some {
			dst = s.appendAsA(dst, &some[i], butLast)
			dst = s.appendAsB(dst, &some[i], butLast)
		}
	}
	return dst
}

// listed reports whether the contacts of a body are to be left out.
func (s *Set) listed(id int32, butLast bool) bool { return butLast && s.touchedLast(id) }

// start fills in some lookups. It has no branch on what it finds, so the CPU can run ahead.
func (s *Set) start(some []lookup) {
	for i := range some {
		some[i].page = s.byA.locate(firstOf(some[i].id))
	}
	for i := range some {
		l := &some[i]
		l.place = s.byB.heads.Get(l.id)
		l.link = s.byB.links[l.place]
		l.from = s.byA.directory[l.page].search(firstOf(l.id))
	}
}

func (s *Set) appendAsA(dst []broadside.Pair, l *lookup, butLast bool) []broadside.Pair {
	from := l.from
	for _, page := range s.byA.directory[l.page:] {
		for _, k := range page.keys[from:page.n] {
			if k.a() != l.id {
				return dst
			}
			if !s.listed(k.b(), butLast) {
				dst = append(dst, k.Pair())
			}
		}
		from = 0
	}
	return dst
}

// appendAsB leaves a contact whose A is touched to that body.
func (s *Set) appendAsB(dst []broadside.Pair, l *lookup, butLast bool) []broadside.Pair {
	for place, link := l.place, l.link; place > end; {
		if s.State(link.a) < s.now() && !s.listed(link.a, butLast) {
			dst = append(dst, broadside.Pair{A: link.a, B: l.id})
		}
		place = link.next
		link = s.byB.links[place]
	}
	return dst
}
