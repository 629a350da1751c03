package kube

// An Op is what a library function does.
type Op uint8

// The ops. A receiver counts as the first argument.
const (
	None Op = iota

	// Requests of controller-runtime's client, which decode into their object.
	ClientGet
	ClientList
	ClientWrite
	ClientApply
	CreateOrUpdate
	MergeFrom
	RawPatch
	Diff // makes a merge patch of the JSON of two objects
	// Requests of generated and dynamic clients, which return another object.
	TypedGet
	TypedList
	TypedWrite
	TypedApply
	TypedDelete
	// Apply configurations.
	NewConfiguration
	Configure // a With method
	// Reads of an informer's cache.
	ListerGet
	ListerList
	IndexList // takes the name of an index
	StoreGet
	NewStore
	AddHandler
	Decode // fills its last argument
	Fill   // fills its first argument from the second
	// Helpers of frameworks.
	HelperGet     // returns nil with an error
	OwnerGet      // also returns nil if there is no owner
	PatchWhole    // sends the spec and the status, and leaves the object as it is
	MarkCondition // changes the conditions of the object that it is given
	Inspect       // neither changes nor keeps its arguments

	// Accessors by which an interface gives the status of any kind.
	StatusGet
	StatusSet

	RetryOnConflict
	Retry // calls its last argument, and returns that one's error
	Poll  // calls its last argument until that is done or fails
	QueueGet
	SplitKey

	NewError
	Errorf
	FlatErrorf // takes a format, and never wraps
	WrapError  // returns nil for nil
	Unwrap     // returns an error inside its argument
	JoinErrors
	FirstSet   // returns its first argument that is not zero
	Aggregate  // joins errors so that errors.As can't see them
	Reduce     // returns the only error of an aggregate
	ErrorOrNil // of a list of errors
	ErrorText
	IsError // errors.Is
	IsNotFound
	IsOtherReason // false for nil and for NotFound
	IgnoreNotFound
	IgnoreOtherReason
	Fatal
	Must      // returns only for a nil error
	Assertion // of a test library: ends the test on an error or on nil

	MetaGet
	MetaSet
	MetaAccessor
	SetMetaEntry
	HasMetaEntry
	ObjectKey
	AddFinalizer
	RemoveFinalizer
	HasFinalizer
	SetOwner
	NewOwnerRef
	ControllerOf
	IsControlledBy
	FindCondition
	SetCondition
	RemoveCondition
	TestCondition
	DeepCopy
	DeepCopyInto
	SetNested // writes to the map that it is given

	PointerTo
	PointerOr
	Reflect // changes nothing if its result is only asked questions
	ReflectsNil
	IsZero       // true for a nil receiver
	Dereferences // panics on a nil receiver, and changes nothing

	Clone // shares what the elements refer to
	Concat
	NewMap
	NewSet
	NestedMap
	CopyEntries
	InsertEntries
	SetEntry
	DeleteEntries
	HasEntry
	CountEntries
	EqualSets
	MapOrder // lists a map in its order
	Sort
	Rearrange // moves the elements of a slice within it
	Query     // makes a selector that has its own order
	Combine   // computes its result from its arguments, in their order
	Trim      // Combine that keeps an empty text empty
	Collect   // lists an iterator
	CollectSorted
	Search // false if its first argument is empty
	Parse  // fails, or returns nil, if its last string or slice is empty
	Format
	Itoa
	WriteText
	ReadText
	Hash
	PatchOp
	Keep  // uses its arguments after it returns
	Spawn // calls its last argument in a goroutine

	// Ops that only a user's settings give.
	Allocate
	Default
)
