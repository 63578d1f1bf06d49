// Package score holds the records that every other package passes around. It imports none of them.
//
//   - [Company] is what a client submits, and [Declaration] what an algorithm says of itself.
//     [ParseSubmission] reads a new company, with its [CountryCode], and [ParseCompany] a stored one.
//   - [Evaluation] is one company's decision, made of one [Run] for each selected algorithm.
//   - [Call] is a [Request] that a run made of the world, with its answer.
//   - [Diagnostic] is a fault with its place, the same for the terminal, the API and the editor.
//   - [Data] is free-form JSON as selectors and scripts see it, and [ParseJSON] makes it (parse.go).
package score
