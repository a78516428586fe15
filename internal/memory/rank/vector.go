package rank

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

const (
	// FusionDepth is how many places of each list count in Fuse.
	FusionDepth   = 50
	fusionDamping = 60 // the usual constant of reciprocal rank fusion
	minCosine     = 0.25
)

// Unit scales a vector to length 1, so that a dot product is a cosine.
func Unit(v []float32) []float32 {
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	length := cmp.Or(math.Sqrt(squares), 1)
	scaled := make([]float32, len(v))
	for i, x := range v {
		scaled[i] = float32(float64(x) / length)
	}
	return scaled
}

// Pack is a vector as it is stored: of length 1, in 4 bytes a dimension.
func Pack(v []float32) (blob []byte) {
	for _, x := range Unit(v) {
		blob = binary.LittleEndian.AppendUint32(blob, math.Float32bits(x))
	}
	return blob
}

// Near compares a unit vector with a packed one of as many dimensions.
func Near(asked []float32, packed []byte) (cosine float64, near bool) {
	for i, x := range asked {
		cosine += float64(x * math.Float32frombits(binary.LittleEndian.Uint32(packed[4*i:])))
	}
	return cosine, cosine >= minCosine
}

// BestFirst orders results by score, and then the newest first.
func BestFirst(a, b Result) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Key, a.Key))
}

// Fuse merges ordered lists by places, because a word score and a cosine share no scale.
func Fuse(lists ...[]Result) (fused []Result) {
	scores := map[int64]float64{}
	for _, list := range lists {
		for place, r := range list {
			scores[r.Key] += 1 / float64(fusionDamping+place+1)
		}
	}
	for key, score := range scores {
		fused = append(fused, Result{Key: key, Score: score})
	}
	slices.SortFunc(fused, BestFirst)
	return fused
}
