package work

import "testing"

var sink int

func repeat(b *testing.B, job func() int) {
	for i := 0; i < b.N; i++ {
		sink += job()
	}
}

func BenchmarkSort(b *testing.B)   { repeat(b, Sort) }
func BenchmarkJSON(b *testing.B)   { repeat(b, JSON) }
func BenchmarkHash(b *testing.B)   { repeat(b, Hash) }
func BenchmarkTree(b *testing.B)   { repeat(b, Tree) }
func BenchmarkWords(b *testing.B)  { repeat(b, Words) }
func BenchmarkRegexp(b *testing.B) { repeat(b, Regexp) }
func BenchmarkMatrix(b *testing.B) { repeat(b, Matrix) }
func BenchmarkFlate(b *testing.B)  { repeat(b, Flate) }
