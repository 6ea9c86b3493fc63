// Package work holds eight kinds of work, of which JSON, Tree and Words make garbage.
package work

import (
	"compress/flate"
	"crypto/sha256"
	"encoding/json"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// The bench rewrites this line to give Sort more work.
const sortPasses = 25

type record struct {
	ID   int
	Name string
}

type node struct{ left, right *node }

var (
	numbers       = make([]int, 900)
	records       []record
	text          string
	data          []byte
	pattern       = regexp.MustCompile(`w[12]\d7 `)
	compressor, _ = flate.NewWriter(io.Discard, flate.BestSpeed)
)

func init() {
	x := uint32(1)
	for i := range numbers {
		x = x*1664525 + 1013904223
		numbers[i] = int(x >> 12)
		word := "w" + strconv.Itoa(numbers[i]%300) + " "
		records = append(records, record{numbers[i], word})
		data = append(data, word...)
	}
	text = string(data)
}

var scratch = make([]int, 150)

func Sort() int {
	for pass := 0; pass < sortPasses; pass++ {
		copy(scratch, numbers)
		sort.Ints(scratch)
	}
	return scratch[0]
}

func JSON() int {
	var back []record
	encoded, _ := json.Marshal(records[:60])
	if err := json.Unmarshal(encoded, &back); err != nil {
		panic(err)
	}
	return len(back)
}

func Hash() int {
	return int(sha256.Sum256(data)[0])
}

func grow(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{grow(depth - 1), grow(depth - 1)}
}

func (n *node) size() int {
	if n == nil {
		return 0
	}
	return 1 + n.left.size() + n.right.size()
}

func Tree() int {
	return grow(11).size()
}

func Words() int {
	counts := map[string]int{}
	for _, word := range strings.Fields(text) {
		counts[word]++
	}
	return len(counts)
}

func Regexp() int {
	return len(pattern.FindAllStringIndex(text, -1))
}

func Matrix() (sum int) {
	const side = 30
	for i := 0; i < side; i++ {
		for j := 0; j < side; j++ {
			for k := 0; k < side; k++ {
				sum += numbers[i*side+k] * numbers[k*side+j]
			}
		}
	}
	return sum
}

func Flate() int {
	compressor.Reset(io.Discard)
	written, _ := compressor.Write(data)
	if err := compressor.Close(); err != nil {
		panic(err)
	}
	return written
}
