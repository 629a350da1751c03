package kube

import (
	"go/types"
	"strings"
)

// A Novelty says how a function deals in values that differ each time.
type Novelty uint8

// The novelties. A receiver counts as the first argument.
const (
	Clock      Novelty = iota + 1 // returns the time
	Elapsed                       // returns the distance to the time
	Random                        // returns a random value
	RandomFill                    // fills its last argument at random
	ReadFill                      // fills its last argument from its first
	Carries                       // its result differs whenever an argument does
	InSeconds                     // Carries, but drops the parts of a second
	InLayout                      // Carries what the layout, its last argument, shows
)

// RandomReader is the variable whose reads are random.
const RandomReader = "crypto/rand.Reader"

var noveltyGroups = []struct {
	pkg     string
	novelty Novelty
	names   string
}{
	{"time", Clock, "Now"},
	{"time", Elapsed, "Since Until"},
	{"time", Carries, "Time.Add Time.AddDate Time.In Time.Local Time.String Time.Sub Time.UTC Time.UnixMicro Time.UnixMilli Time.UnixNano " +
		"Duration.Microseconds Duration.Milliseconds Duration.Nanoseconds Duration.String"},
	{"time", InSeconds, "Time.Unix"},
	{"time", InLayout, "Time.Format"},
	{MetaV1, Clock, "Now NowMicro"},
	{MetaV1, Carries, "NewTime NewMicroTime"},
	{"k8s.io/utils/clock", Clock, "PassiveClock.Now RealClock.Now"},
	{"k8s.io/utils/clock", Elapsed, "PassiveClock.Since RealClock.Since"},
	{machinery + "/util/rand", Random, "Int Int63nRange IntnRange Intn String"},
	{machinery + "/util/rand", Carries, "SafeEncodeString"},
	{machinery + "/util/uuid", Random, "NewUUID"},
	{"github.com/google/uuid", Random, "New NewRandom NewString NewUUID NewV7"},
	{"github.com/google/uuid", Carries, "Must UUID.String"},
	{"math/rand", Random, "Float64 Int Int31 Int31n Int63 Int63n Intn Uint32 Uint64"},
	{"math/rand", RandomFill, "Read"},
	{"math/rand/v2", Random, "Float64 Int Int32 Int32N Int64 Int64N IntN N Uint32 Uint64"},
	{"crypto/rand", Random, "Int Text"},
	{"crypto/rand", RandomFill, "Read"},
	{"io", ReadFill, "ReadFull"},
	{"math/big", Carries, "Int.Int64 Int.String"},
	{"strconv", Carries, "FormatFloat FormatInt FormatUint"},
}

var novelties = func() map[string]Novelty {
	byName := map[string]Novelty{}
	for _, group := range noveltyGroups {
		for name := range strings.FieldsSeq(group.names) {
			byName[group.pkg+"."+name] = group.novelty
		}
	}
	return byName
}()

// NoveltyOf returns that of a function, or 0.
func NoveltyOf(callee types.Object) Novelty { return novelties[Name(callee)] }
