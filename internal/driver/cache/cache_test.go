package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func open(t *testing.T) *Cache {
	t.Helper()
	t.Setenv("CTRLVET_CACHE", t.TempDir())
	return Open()
}

func keyOf(text string) Key { return NewHasher().Text(text).Sum() }

// wantEntries checks which of the entries with the one-letter keys a to c are there.
func wantEntries(t *testing.T, c *Cache, want string) {
	t.Helper()
	var got strings.Builder
	for _, name := range []string{"a", "b", "c"} {
		if data, ok := c.Get(keyOf(name)); ok {
			got.Write(data)
		}
	}
	if got.String() != want {
		t.Errorf("entries are %q, want %q", got.String(), want)
	}
}

func put(c *Cache, names string) {
	for name := range strings.SplitSeq(names, "") {
		c.Put(keyOf(name), []byte(name))
	}
}

func setAge(t *testing.T, name string, age time.Duration) {
	t.Helper()
	must(t, os.Chtimes(name, time.Time{}, time.Now().Add(-age)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEntriesBelongToOneProgram(t *testing.T) {
	c := open(t)
	put(c, "ab")
	wantEntries(t, Open(), "ab")
	wantEntries(t, &Cache{dir: c.dir, program: keyOf("another build")}, "")
}

func TestOff(t *testing.T) {
	t.Setenv("CTRLVET_CACHE", "off")
	c := Open()
	put(c, "a")
	c.Trim()
	wantEntries(t, c, "")
	must(t, Clean())
}

func TestDamagedEntryIsMissAndHeals(t *testing.T) {
	c := open(t)
	put(c, "ab")
	name := c.fileName(keyOf("a"))
	intact, err := os.ReadFile(name)
	must(t, err)
	another, err := os.ReadFile(c.fileName(keyOf("b")))
	must(t, err)
	damaged := [][]byte{another, append(bytes.Clone(intact), 0)}
	for i := range intact {
		flipped := bytes.Clone(intact)
		flipped[i] ^= 1
		damaged = append(damaged, intact[:i], flipped)
	}
	for _, content := range damaged {
		must(t, os.WriteFile(name, content, 0o666))
		wantEntries(t, c, "b")
	}
	put(c, "a")
	wantEntries(t, c, "ab")
}

func TestReadersNeverSeePartOfEntry(t *testing.T) {
	c := open(t)
	var wg sync.WaitGroup
	for writer := range 4 {
		wg.Go(func() {
			const size = 1 << 16
			for range 20 {
				c.Put(keyOf("a"), bytes.Repeat([]byte{byte(writer)}, size))
				if data, ok := c.Get(keyOf("a")); ok && bytes.Count(data, data[:1]) != size {
					t.Error("read a mix of entries")
				}
			}
		})
	}
	wg.Wait()
	if _, ok := c.Get(keyOf("a")); !ok {
		t.Error("no entry is left")
	}
}

func TestCleanLeavesOtherFiles(t *testing.T) {
	c := open(t)
	put(c, "a")
	other := filepath.Join(os.Getenv("CTRLVET_CACHE"), "notes")
	must(t, os.WriteFile(other, nil, 0o666))
	must(t, Clean())
	wantEntries(t, c, "")
	_, err := os.Stat(other)
	must(t, err)
	put(c, "b")
	wantEntries(t, c, "b")
}

func TestTrimRemovesUnusedEntriesOnceADay(t *testing.T) {
	c := open(t)
	put(c, "abc")
	setAge(t, c.fileName(keyOf("a")), 2*maxAge)
	setAge(t, c.fileName(keyOf("b")), 2*maxAge)
	c.Get(keyOf("b"))
	c.Trim()
	wantEntries(t, c, "bc")

	setAge(t, c.fileName(keyOf("c")), 2*maxAge)
	c.Trim()
	wantEntries(t, c, "bc")

	setAge(t, c.fileName(keyOf("c")), 2*maxAge)
	setAge(t, filepath.Join(c.dir, "trimmed"), 2*trimInterval)
	c.Trim()
	wantEntries(t, c, "b")
}

func TestTrimKeepsNewestWithinSize(t *testing.T) {
	c := open(t)
	put(c, "abc")
	setAge(t, c.fileName(keyOf("b")), time.Minute)
	c.trim(time.Time{}, 2*int64(len(Key{})+1))
	wantEntries(t, c, "ac")
}

func TestHasherKeepsValuesApart(t *testing.T) {
	if NewHasher().Text("ab", "c").Sum() == NewHasher().Text("a", "bc").Sum() {
		t.Error("different sequences have one key")
	}
}
