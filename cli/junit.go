package cli

import (
	"encoding/xml"
	"os"

	"github.com/assay-engine/assay/internal/verify"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (j *junitReport) add(s script, report *verify.Report) {
	suite := junitSuite{Name: s.Name, junitCounts: junitCounts{len(report.Results), report.Failed}}
	for _, result := range report.Results {
		test := junitCase{Name: result.Name, Class: s.Name, File: s.testPath(), Line: result.Line}
		for _, failure := range result.Failures {
			if test.Failure == nil {
				test.Failure = &junitFailure{Message: failure.String()}
			}
			test.Failure.Text += failure.String() + "\n"
		}
		suite.Cases = append(suite.Cases, test)
	}
	j.Tests, j.Failures, j.Suites = j.Tests+suite.Tests, j.Failures+suite.Failures, append(j.Suites, suite)
}

// junitOfError reports that no test could run.
func junitOfError(err error) *junitReport {
	counts := junitCounts{Tests: 1, Failures: 1}
	test := junitCase{
		Name: "check", Class: "assay", Failure: &junitFailure{Message: "no test could run", Text: err.Error()},
	}
	return &junitReport{
		junitCounts: counts, Suites: []junitSuite{{Name: "assay", junitCounts: counts, Cases: []junitCase{test}}},
	}
}

// write does nothing if the path is empty.
func (j *junitReport) write(path string) error {
	if path == "" {
		return nil
	}
	body, err := xml.MarshalIndent(j, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(xml.Header+string(body)+"\n"), 0o666)
}
