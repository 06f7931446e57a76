//go:build !linux

package linalg

const offersHugePages = false

func adviseHugePages([]byte) {}
