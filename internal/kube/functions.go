package kube

import (
	"slices"
	"strings"
)

// A Group gives the op of some functions of one package.
type Group struct {
	Package string
	Op      Op
	// Names are separated by spaces.
	Names string
}

const (
	controllerutil = controllerRuntime + "/pkg/controller/controllerutil"
	apimeta        = machinery + "/api/meta"
	sets           = machinery + "/util/sets"
	utilSet        = "k8s.io/utils/set"
	workqueue      = "k8s.io/client-go/util/workqueue"
)

// Functions are those of today's libraries.
var Functions = []Group{
	{Client, IgnoreNotFound, "IgnoreNotFound"},
	{Client, IgnoreOtherReason, "IgnoreAlreadyExists"},
	{Client, MergeFrom, "MergeFrom MergeFromWithOptions StrategicMergeFrom"},
	{Client, RawPatch, "RawPatch"},
	{Client, ObjectKey, "ObjectKeyFromObject"},
	{controllerRuntime, CreateOrUpdate, "CreateOrUpdate"},
	{controllerRuntime, SetOwner, "SetControllerReference"},
	{controllerutil, CreateOrUpdate, "CreateOrUpdate CreateOrPatch"},
	{controllerutil, AddFinalizer, "AddFinalizer"},
	{controllerutil, RemoveFinalizer, "RemoveFinalizer"},
	{controllerutil, HasFinalizer, "ContainsFinalizer"},
	{controllerutil, SetOwner, "SetControllerReference SetOwnerReference RemoveControllerReference RemoveOwnerReference"},
	{controllerRuntime + "/pkg/reconcile", NewError, "TerminalError"},
	{controllerRuntime + "/pkg/webhook/admission", Decode, "Decoder.Decode Decoder.DecodeRaw"},

	{"k8s.io/client-go/util/retry", RetryOnConflict, "RetryOnConflict"},
	{"k8s.io/client-go/util/retry", Retry, "OnError"},
	{Cache, NewStore, "NewStore NewIndexer"},
	{Cache, StoreGet, "Store.Get Store.GetByKey"},
	{Cache, ListerList, "Store.List GenericLister.List GenericNamespaceLister.List"},
	{Cache, MapOrder, "Store.ListKeys Indexer.ListIndexFuncValues"},
	{Cache, IndexList, "Indexer.ByIndex Indexer.Index TypedIndexer.ByTypedIndex TypedIndexer.TypedIndex"},
	{"k8s.io/client-go/listers", ListerGet, "ResourceIndexer.Get"},
	{"k8s.io/client-go/listers", ListerList, "ResourceIndexer.List"},
	{Cache, ListerGet, "GenericLister.Get GenericNamespaceLister.Get"},
	{Cache, SplitKey, "SplitMetaNamespaceKey"},
	{Cache, Keep, "Store.Add Store.Update"},
	{workqueue, QueueGet, "TypedInterface.Get Typed.Get"},
	{workqueue, Keep, "TypedInterface.Add Typed.Add TypedDelayingInterface.AddAfter TypedRateLimitingInterface.AddRateLimited"},

	{APIErrors, IsNotFound, "IsNotFound"},
	{APIErrors, IsOtherReason, "IsAlreadyExists IsConflict IsInvalid IsGone IsResourceExpired IsNotAcceptable IsUnsupportedMediaType " +
		"IsMethodNotSupported IsServiceUnavailable IsBadRequest IsUnauthorized IsForbidden IsTimeout IsServerTimeout IsInternalError " +
		"IsTooManyRequests IsRequestEntityTooLargeError"},
	{apimeta, IsOtherReason, "IsNoMatchError"},
	{apimeta, MetaAccessor, "Accessor"},
	{apimeta, FindCondition, "FindStatusCondition"},
	{apimeta, SetCondition, "SetStatusCondition"},
	{apimeta, RemoveCondition, "RemoveStatusCondition"},
	{apimeta, TestCondition, "IsStatusConditionTrue IsStatusConditionFalse IsStatusConditionPresentAndEqual"},
	{MetaV1, SetMetaEntry, "SetMetaDataAnnotation SetMetaDataLabel"},
	{MetaV1, HasMetaEntry, "HasAnnotation HasLabel"},
	{MetaV1, ControllerOf, "GetControllerOf GetControllerOfNoCopy"},
	{MetaV1, IsControlledBy, "IsControlledBy"},
	{MetaV1, NewOwnerRef, "NewControllerRef"},
	{MetaV1, Query, "LabelSelectorAsSelector"},
	{MetaV1, IsZero, "Time.IsZero MicroTime.IsZero"},
	{MetaV1 + "/unstructured", NestedMap, "NestedMap NestedStringMap"},
	{MetaV1 + "/unstructured", SetNested, "SetNestedField SetNestedMap SetNestedSlice SetNestedStringMap SetNestedStringSlice"},
	{MetaV1 + "/unstructured", DeleteEntries, "RemoveNestedField"},
	{machinery + "/api/resource", Parse, "ParseQuantity"},
	{machinery + "/api/resource", Dereferences, "Quantity.IsZero Quantity.Cmp Quantity.CmpInt64 Quantity.Sign Quantity.Value Quantity.MilliValue"},
	{machinery + "/util/intstr", Dereferences, "IntOrString.IntValue"},
	{machinery + "/labels", NewMap, "Merge"},
	{machinery + "/labels", HasEntry, "Set.Has"},
	{machinery + "/runtime", Decode, "UnstructuredConverter.FromUnstructured unstructuredConverter.FromUnstructured DecodeInto"},
	{machinery + "/util/errors", Aggregate, "NewAggregate"},
	{machinery + "/util/errors", Reduce, "Reduce"},
	{machinery + "/util/runtime", Must, "Must"},
	{machinery + "/util/strategicpatch", Diff, "CreateTwoWayMergePatch"},
	{machinery + "/util/wait", Poll, "Poll PollImmediate PollWithContext PollImmediateWithContext PollUntilContextCancel " +
		"PollUntilContextTimeout ExponentialBackoff ExponentialBackoffWithContext"},
	{machinery + "/util/wait", Keep, "Group.Start Group.StartWithChannel Group.StartWithContext"},
	{sets, NewSet, "New NewString NewInt NewInt32 NewInt64"},
	{sets, NewMap, "KeySet StringKeySet Set.Clone Set.Union Set.Difference Set.Intersection String.Union String.Difference String.Intersection"},
	{sets, InsertEntries, "Set.Insert String.Insert Int.Insert Int32.Insert Int64.Insert"},
	{sets, DeleteEntries, "Set.Delete String.Delete"},
	{sets, HasEntry, "Set.Has String.Has Int.Has Int32.Has Int64.Has"},
	{sets, CountEntries, "Set.Len String.Len Int.Len Int32.Len Int64.Len"},
	{sets, EqualSets, "Set.Equal String.Equal Int.Equal Int32.Equal Int64.Equal"},
	{sets, MapOrder, "Set.UnsortedList String.UnsortedList Int.UnsortedList Int32.UnsortedList Int64.UnsortedList"},
	{Ptr, PointerTo, "To"},
	{Ptr, PointerOr, "Deref"},
	{"k8s.io/utils/pointer", PointerTo, "Bool BoolPtr Int IntPtr Int32 Int32Ptr Int64 Int64Ptr String StringPtr Float64 Float64Ptr Duration"},
	{"k8s.io/utils/pointer", PointerOr, "BoolDeref BoolPtrDerefOr IntDeref Int32Deref Int32PtrDerefOr Int64Deref Int64PtrDerefOr StringDeref StringPtrDerefOr"},
	{utilSet, NewSet, "New"},
	{utilSet, NewMap, "KeySet Set.Clone Set.Union Set.Difference Set.Intersection"},
	{utilSet, InsertEntries, "Set.Insert"},
	{utilSet, DeleteEntries, "Set.Delete"},
	{utilSet, HasEntry, "Set.Has"},
	{utilSet, CountEntries, "Set.Len"},
	{utilSet, EqualSets, "Set.Equal"},
	{utilSet, MapOrder, "Set.UnsortedList"},
	{"k8s.io/klog/v2", Fatal, "Exit Exitf Exitln ExitDepth FlushAndExit"},
	{"sigs.k8s.io/yaml", Combine, "Marshal"},
	{"sigs.k8s.io/yaml", Decode, "Unmarshal"},
	{"gomodules.xyz/jsonpatch/v2", PatchOp, "NewOperation"},

	{"bytes", WriteText, "Buffer.Write Buffer.WriteString Buffer.WriteByte Buffer.WriteRune"},
	{"bytes", ReadText, "Buffer.String Buffer.Bytes"},
	{"bytes", Combine, "Join"},
	{"cmp", FirstSet, "Or"},
	{"crypto/md5", Hash, "Sum"},
	{"crypto/sha1", Hash, "Sum"},
	{"crypto/sha256", Hash, "Sum224 Sum256"},
	{"crypto/sha512", Hash, "Sum384 Sum512"},
	{"crypto/tls", Parse, "X509KeyPair"},
	{"crypto/x509", Parse, "ParseCertificate ParseCertificateRequest ParseECPrivateKey ParsePKCS1PrivateKey ParsePKCS8PrivateKey ParsePKIXPublicKey"},
	{"encoding/base64", Combine, "Encoding.DecodeString Encoding.EncodeToString"},
	{"encoding/hex", Combine, "EncodeToString"},
	{"encoding/json", Combine, "Marshal MarshalIndent"},
	{"encoding/json", Decode, "Unmarshal Decoder.Decode"},
	{"encoding/pem", Parse, "Decode"},
	{"errors", NewError, "New"},
	{"errors", IsError, "Is"},
	{"errors", JoinErrors, "Join"},
	{"errors", Unwrap, "Unwrap"},
	{"fmt", Errorf, "Errorf"},
	{"fmt", Format, "Sprintf"},
	{"fmt", Combine, "Append Appendf Appendln Sprint Sprintln"},
	{"fmt", WriteText, "Fprint Fprintf Fprintln"},
	{"hash", Hash, "Hash.Sum Hash32.Sum32 Hash64.Sum64"},
	{"hash/adler32", Hash, "Checksum"},
	{"hash/crc32", Hash, "Checksum ChecksumIEEE"},
	{"io", WriteText, "Writer.Write WriteString"},
	{"maps", Clone, "Clone"},
	{"maps", CopyEntries, "Copy Insert"},
	{"maps", MapOrder, "All Keys Values"},
	{"maps", NewMap, "Collect"},
	{"maps", DeleteEntries, "DeleteFunc"},
	{"net", Parse, "ParseCIDR ParseIP ParseMAC"},
	{"net/http", SetEntry, "Header.Set Header.Add"},
	{"net/http", Clone, "Header.Clone"},
	{"net/netip", Parse, "ParseAddr ParseAddrPort ParsePrefix"},
	{"net/url", SetEntry, "Values.Set Values.Add"},
	{"os", Fatal, "Exit"},
	{"reflect", Reflect, "ValueOf"},
	{"reflect", ReflectsNil, "Value.IsNil"},
	{"runtime", Fatal, "Goexit"},
	{"slices", Clone, "Clone"},
	{"slices", Concat, "Concat"},
	{"slices", Combine, "AppendSeq Values"},
	{"slices", Collect, "Collect"},
	{"slices", CollectSorted, "Sorted SortedFunc SortedStableFunc"},
	{"slices", Search, "Contains ContainsFunc"},
	{"slices", Rearrange, "Compact CompactFunc Delete DeleteFunc Reverse"},
	{"slices", Sort, "Sort SortFunc SortStableFunc"},
	{"sort", Sort, "Sort Stable Slice SliceStable Strings Ints Float64s StringSlice.Sort"},
	{"strconv", Combine, "Quote"},
	{"strconv", Parse, "Atoi ParseBool ParseFloat ParseInt ParseUint"},
	{"strconv", Itoa, "Itoa"},
	{"strings", WriteText, "Builder.Write Builder.WriteString Builder.WriteByte Builder.WriteRune"},
	{"strings", Search, "Contains EqualFold HasPrefix HasSuffix"},
	{"strings", ReadText, "Builder.String"},
	{"strings", Combine, "Join Replace ReplaceAll"},
	{"strings", Trim, "ToLower ToUpper Trim TrimLeft TrimRight TrimPrefix TrimSuffix TrimSpace"},
	{"sync", Keep, "Map.Store Map.LoadOrStore Pool.Put"},
	{"sync", Spawn, "WaitGroup.Go"},
	{"testing", Fatal, "common.FailNow common.Skip common.Skipf common.SkipNow TB.FailNow TB.Skip TB.Skipf TB.SkipNow"},
	{"testing", Keep, "common.Cleanup TB.Cleanup"},
	{"time", Parse, "Parse ParseDuration"},
	{"time", Keep, "AfterFunc"},

	{"dario.cat/mergo", Fill, "Merge MergeWithOverwrite"},
	{"github.com/cespare/xxhash/v2", Hash, "Sum64 Sum64String"},
	{"github.com/evanphx/json-patch/v5", Diff, "CreateMergePatch"},
	{"github.com/hashicorp/go-multierror", JoinErrors, "Append"},
	{"github.com/hashicorp/go-multierror", ErrorOrNil, "Error.ErrorOrNil"},
	{"github.com/onsi/ginkgo/v2", Fatal, "Fail Skip"},
	{"github.com/pkg/errors", NewError, "New"},
	{"github.com/pkg/errors", IsError, "Is"},
	{"github.com/pkg/errors", Unwrap, "Cause Unwrap"},
	{"github.com/pkg/errors", FlatErrorf, "Errorf"},
	{"github.com/pkg/errors", WrapError, "Wrap Wrapf WithMessage WithMessagef WithStack"},
	{"github.com/samber/lo", MapOrder, "Keys Values Entries ToPairs"},
	{"github.com/spf13/cobra", Must, "CheckErr"},
	{"go.uber.org/multierr", JoinErrors, "Append Combine"},
	{"golang.org/x/exp/maps", Clone, "Clone"},
	{"golang.org/x/exp/maps", CopyEntries, "Copy"},
	{"golang.org/x/exp/maps", MapOrder, "Keys Values"},
	{"golang.org/x/exp/slices", Rearrange, "Compact CompactFunc Delete DeleteFunc Reverse"},
	{"golang.org/x/exp/slices", Sort, "Sort SortFunc SortStableFunc"},
	{"golang.org/x/sync/errgroup", Spawn, "Group.Go Group.TryGo"},
	{"gopkg.in/evanphx/json-patch.v4", Diff, "CreateMergePatch"},
	{"gopkg.in/yaml.v2", Combine, "Marshal"},
	{"gopkg.in/yaml.v3", Combine, "Marshal"},
}

// retired are functions that only older versions of the libraries have.
var retired = []Group{
	{workqueue, QueueGet, "Interface.Get Type.Get"},
	{workqueue, Keep, "Interface.Add Type.Add DelayingInterface.AddAfter RateLimitingInterface.AddRateLimited"},
	{"k8s.io/klog", Fatal, "Exit Exitf Exitln ExitDepth"},
	{"github.com/golang/glog", Fatal, "Exit Exitf Exitln ExitDepth"},
	{"github.com/evanphx/json-patch", Diff, "CreateMergePatch"},
	{"github.com/ghodss/yaml", Combine, "Marshal"},
	{"github.com/onsi/ginkgo", Fatal, "Fail Skip"},
}

var opByName = func() map[string]Op {
	ops := opsByName(slices.Concat(Functions, retired))
	ops["error.Error"] = ErrorText
	return ops
}()

func opsByName(groups []Group) map[string]Op {
	ops := map[string]Op{}
	for _, group := range groups {
		for name := range strings.FieldsSeq(group.Names) {
			ops[group.Package+"."+name] = group.Op
		}
	}
	return ops
}
