package main

type assembler struct{}

func writeNEON(string) {}
