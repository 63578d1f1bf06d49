package main

import (
	"encoding/csv"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

var publicData = flag.String("data", "../shared/data", "the folder of public registers and lists")

// applicants makes companies as onboarding meets them, from the words of real names. Each depends on its number alone.
type applicants struct{ companyWords, givenNames, surnames, activities []string }

func newApplicants() *applicants {
	a := new(applicants)
	for _, row := range readCSV("uk_companies_house.csv") {
		words := strings.Fields(row[0])
		a.companyWords = append(a.companyWords, words[:len(words)-1]...) // the last is the legal form
		a.activities = append(a.activities, row[8])
	}
	for _, row := range readCSV("unlisted_people.csv") {
		if given, surname, ok := strings.Cut(row[0], " "); ok {
			a.givenNames, a.surnames = append(a.givenNames, given), append(a.surnames, surname)
		}
	}
	return a
}

// readCSV leaves out the header.
func readCSV(name string) [][]string {
	file := must(os.Open(filepath.Join(*publicData, name)))
	defer file.Close()
	return must(csv.NewReader(file).ReadAll())[1:]
}

type applicant struct {
	Name         string  `json:"name"`
	NationalID   string  `json:"national_id"`
	Country      string  `json:"country"`
	Description  string  `json:"business_description"`
	Incorporated string  `json:"incorporated_on"`
	Email        string  `json:"email"`
	Phone        string  `json:"phone"`
	Address      string  `json:"address"`
	Members      []owner `json:"members"`
}

type owner struct {
	Name     string `json:"name"`
	Document string `json:"document"`
	Kind     string `json:"kind"`
	Born     string `json:"birth_date,omitempty"`
	Share    int    `json:"share"`
}

func drawFrom(random *rand.Rand, words []string) string { return words[random.IntN(len(words))] }

func (a *applicants) identity(number int) (name, nationalID string) {
	random := rand.New(rand.NewPCG(1, uint64(number)))
	name = drawFrom(random, a.companyWords) + " " + drawFrom(random, a.companyWords) + " LTD"
	return name, fmt.Sprintf("%08d", 20_000_000+number)
}

func (a *applicants) person(number int) owner {
	random := rand.New(rand.NewPCG(2, uint64(number)))
	return owner{
		Name: drawFrom(random, a.givenNames) + " " + drawFrom(random, a.surnames), Kind: "person", Share: 25,
		Document: fmt.Sprintf("P%d", 400_000_000+number),
		Born:     fmt.Sprintf("%d-%02d-%02d", 1945+random.IntN(55), 1+random.IntN(12), 1+random.IntN(28)),
	}
}

// company has four members. Of the companies, a fifth share a member with an earlier one, a tenth are partly owned
// by an earlier one, and one in twenty has the address of the one before.
func (a *applicants) company(number int) []byte {
	random := rand.New(rand.NewPCG(3, uint64(number)))
	c := applicant{
		Country: "GB", Description: drawFrom(random, a.activities),
		Incorporated: fmt.Sprintf("%d-%02d-01", 1990+random.IntN(35), 1+random.IntN(12)),
		Email:        fmt.Sprintf("office@company%d.example", number), Phone: fmt.Sprintf("+44 7%09d", 100_000_000+number),
		Address: fmt.Sprintf("%d Station Road", number-number%20/19),
	}
	c.Name, c.NationalID = a.identity(number)
	for i := range 4 {
		c.Members = append(c.Members, a.person(4*number+i))
	}
	if number > 0 && random.IntN(5) == 0 {
		c.Members[0] = a.person(random.IntN(4 * number))
	}
	if number > 0 && random.IntN(10) == 0 {
		name, nationalID := a.identity(random.IntN(number))
		c.Members[1] = owner{Name: name, Document: nationalID, Kind: "company", Share: 25}
	}
	return must(json.Marshal(c))
}

// batches gives the companies from one number up to another, as lists of 1,000.
func (a *applicants) batches(from, to int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for ; from < to; from += 1000 {
			var companies [][]byte
			for number := from; number < min(from+1000, to); number++ {
				companies = append(companies, a.company(number))
			}
			if !yield(listOf(companies...)) {
				return
			}
		}
	}
}

func (a *applicants) writeFile(path string, from, to int) {
	var lines []byte
	for number := from; number < to; number++ {
		lines = append(append(lines, a.company(number)...), '\n')
	}
	check(os.WriteFile(path, lines, 0o600))
}
