package trees

import (
	"encoding"
	"encoding/base64"
	"fmt"
	"unsafe"

	"github.com/broadside/broadside"
)

// handle is an engine.Handle through which encoding/json saves an index. P is a pointer to that index.
//
// It shows json a field. A method MarshalJSON on the index would lose data in two ways: json does not call
// it in a struct that is passed by value, and a struct that embeds the index would save no other field.
type handle[P binaryCodec] struct {
	// Len must be exported for json to see it. The index's method of that name hides it from users.
	Len base64Index[P] `json:"broadside"`
}

type binaryCodec interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// base64Index is all that an index holds, so a pointer to it is a P.
type base64Index[P binaryCodec] struct {
	engine unsafe.Pointer // the entry points read it as an engine.Handle
}

// MarshalText returns the bytes of MarshalBinary in base64.
func (x base64Index[P]) MarshalText() ([]byte, error) {
	self := &x
	data, err := (*(*P)(unsafe.Pointer(&self))).MarshalBinary()
	return base64.StdEncoding.AppendEncode(nil, data), err
}

// UnmarshalText opens what MarshalText returns.
func (x *base64Index[P]) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return fmt.Errorf("%w: not a saved index: %w", broadside.ErrInvalid, err)
	}
	return (*(*P)(unsafe.Pointer(&x))).UnmarshalBinary(data)
}

// noJSON is embedded in the types that cannot be saved, which encoding/json would otherwise write as {}.
type noJSON struct{}

// MarshalJSON returns an error, so that no data is lost without a word.
func (noJSON) MarshalJSON() ([]byte, error) {
	return nil, fmt.Errorf(`%w: this type cannot be saved; save the index itself, with Keys for a Map, or tag the field json:"-"`, broadside.ErrInvalid)
}
