// Package model tests the features together. It takes a server through seeded random steps, by the API alone, and
// after each compares all that the server says with a small model in memory.
//
//   - model_test.go is the model: the rules of the manual, over a list of evaluations.
//   - steps_test.go is what can happen. A step does one thing to the server, and the same to the model.
//   - checks_test.go is what is compared.
//   - world_test.go is the server, its algorithms and its source, and run_test.go plays the steps.
//   - examples_test.go holds single stories that once went wrong.
//
// To add a step or a check, write a method and name it in the table at the top of its file. A failure prints the steps
// that led to it. For a longer search:
//
//	go test ./test/model -seeds 100 -steps 200
package model
