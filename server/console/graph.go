package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/links"
)

// graph draws a company with its owners above it, a row for each step away, and its linked companies beside it.
type graph struct {
	Width, Height int
	Nodes         []graphNode
	Edges         []graphEdge
	Owners        *links.Owners
	Links         *links.Links
	LeftOut       int // parties and companies that there is no room for
}

type graphNode struct {
	X, Y                int
	Name, Detail, Title string
	Tone, Link          string
	Own                 bool
}

type graphEdge struct {
	Path, Label    string
	LabelX, LabelY int
	Dashed         bool // a member with no stated share, or one in common with a linked company
}

// The sizes of the template's boxes, and the room between them.
const (
	nodeWidth, nodeHeight = 176, 46
	cellWidth, cellHeight = nodeWidth + 16, nodeHeight + 54

	nodesInRow, graphRows = 5, 6
)

// graphOf is for the template "graph", which shows nothing of a company with no members.
func (c *console) graphOf(r *request, key score.CompanyKey, policy string) (*graph, error) {
	view, asker, err := c.queue.ViewOf(r.ctx, key, policy)
	if err != nil {
		return nil, err
	}
	g := new(graph)
	if g.Links, err = view.Links(r.ctx, asker); err != nil {
		return nil, err
	}
	if g.Owners, err = view.Owners(r.ctx, asker); err != nil {
		return nil, err
	}
	listed, err := c.listingsFor(r, asker)
	if err != nil {
		return nil, err
	}
	g.draw(listed, view.Own(asker))
	return g, nil
}

// draw keeps in each row the parties that are marked, and then those with the largest shares.
func (g *graph) draw(listed func(links.Party) string, own *links.Company) {
	parties := slices.Clone(g.Owners.Parties)
	parties[0].Stored = own
	rows, at := [][]graphNode{{partyNode(parties[0], listed)}}, map[int][2]int{1: {0, 0}}
	rows[0][0].Own, rows[0][0].Link = true, ""
	for len(rows) < graphRows {
		ids := g.membersOfRow(at, len(rows)-1)
		if len(ids) == 0 {
			break
		}
		nodes := map[int]graphNode{}
		for _, id := range ids {
			nodes[id] = partyNode(parties[id-1], listed)
		}
		if len(ids) > nodesInRow {
			slices.SortStableFunc(ids, func(a, b int) int { return nodes[b].alarm() - nodes[a].alarm() })
		}
		var row []graphNode
		for _, id := range ids[:min(len(ids), nodesInRow)] {
			at[id], row = [2]int{len(rows), len(row)}, append(row, nodes[id])
		}
		rows = append(rows, row)
	}
	linked := g.worstLinks(at)
	for _, link := range linked {
		party := links.Party{Name: link.Name, Document: link.NationalID, Country: link.Country, Stored: &link.Company}
		party.Kind = "company"
		rows[0] = append(rows[0], partyNode(party, listed))
	}
	g.LeftOut = len(parties) - len(at) + len(g.Links.Companies) - len(linked)
	g.place(rows)
	g.join(rows, at, linked)
}

// membersOfRow gives the parties that are members of those in a row, and have no place yet.
func (g *graph) membersOfRow(at map[int][2]int, row int) (ids []int) {
	const mostScreened = 200
	for _, holding := range g.Owners.Holdings {
		owned, drawn := at[holding.Owned]
		_, placed := at[holding.Owner]
		if drawn && owned[0] == row && !placed && !slices.Contains(ids, holding.Owner) && len(ids) < mostScreened {
			ids = append(ids, holding.Owner)
		}
	}
	return ids
}

// worstLinks leaves out those that are drawn as owners.
func (g *graph) worstLinks(at map[int][2]int) []links.Link {
	linked := slices.Clone(g.Links.Companies)
	for id := range at {
		if stored := g.Owners.Parties[id-1].Stored; stored != nil {
			linked = slices.DeleteFunc(linked, func(link links.Link) bool { return link.Key == stored.Key })
		}
	}
	slices.SortStableFunc(linked, func(a, b links.Link) int { return cmp.Compare(a.TrustScore, b.TrustScore) })
	return linked[:min(len(linked), nodesInRow-1)]
}

func (g *graph) place(rows [][]graphNode) {
	for _, row := range rows {
		g.Width = max(g.Width, len(row)*cellWidth)
	}
	g.Height = (len(rows)-1)*cellHeight + nodeHeight + 4
	for level, row := range rows {
		for i := range row {
			row[i].X = (g.Width-len(row)*cellWidth)/2 + i*cellWidth + (cellWidth-nodeWidth)/2
			row[i].Y = (len(rows)-1-level)*cellHeight + 2
		}
		g.Nodes = append(g.Nodes, row...)
	}
}

func (g *graph) join(rows [][]graphNode, at map[int][2]int, linked []links.Link) {
	node := func(id int) graphNode { return rows[at[id][0]][at[id][1]] }
	for _, holding := range g.Owners.Holdings {
		_, ownerDrawn := at[holding.Owner]
		if _, ownedDrawn := at[holding.Owned]; !ownerDrawn || !ownedDrawn {
			continue
		}
		edge := edgeBetween(node(holding.Owner), node(holding.Owned))
		if edge.Dashed = holding.Share == nil; !edge.Dashed {
			edge.Label = percentOwned(*holding.Share)
		}
		g.Edges = append(g.Edges, edge)
	}
	for i, link := range linked {
		for _, party := range g.Owners.Parties[1:] {
			if _, drawn := at[party.ID]; drawn && slices.Contains(link.Documents, party.Document) {
				edge := edgeBetween(node(party.ID), rows[0][1+i])
				edge.Dashed = true
				g.Edges = append(g.Edges, edge)
			}
		}
	}
}

// edgeBetween leaves the bottom of a member, and enters the top of what it is a member of.
// One that does not lead down, as in a cycle, is set to the side of any that does.
func edgeBetween(from, to graphNode) graphEdge {
	const bend = (cellHeight - nodeHeight) * 2 / 3
	x1, y1, x2, y2 := from.X+nodeWidth/2, from.Y+nodeHeight, to.X+nodeWidth/2, to.Y
	switch {
	case to.Y < from.Y:
		x1, y1, x2, y2 = x1+nodeWidth/3, from.Y, x2+nodeWidth/3, to.Y+nodeHeight
		return graphEdge{Path: fmt.Sprintf("M%d %dL%d %d", x1, y1, x2, y2), LabelX: (x1 + x2) / 2, LabelY: (y1+y2)/2 + 4}
	case to.Y == from.Y:
		x1, x2 = x1+nodeWidth/3, x2-nodeWidth/3
		return graphEdge{
			Path:   fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1, y1+bend, x2, y1+bend, x2, y1),
			LabelX: (x1 + x2) / 2, LabelY: y1 + bend*3/4 + 4,
		}
	}
	x2 += min(max((x1-x2)/6, -nodeWidth/3), nodeWidth/3) // so that the arrows of several members stay apart
	return graphEdge{
		Path:   fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1, y1+bend, x2, y2-bend, x2, y2),
		LabelX: (x1 + x2) / 2, LabelY: (y1+y2)/2 + 4,
	}
}

// partyNode says in words whatever its colour says.
func partyNode(party links.Party, listed func(links.Party) string) graphNode {
	name := cmp.Or(party.Name, party.Document, "No name")
	node := graphNode{Name: clipped(name, 22)}
	var details []string
	if list := listed(party); list != "" {
		node.Tone, details = "bad listed", append(details, "on "+list)
	}
	if stored := party.Stored; stored != nil {
		node.Link = root + "/companies/" + string(stored.Key)
		if details = append(details, "scores "+signed(stored.TrustScore)); stored.Pending {
			details = append(details, "pending")
		}
		if stored.TrustScore < 0 || stored.Decision == score.Decline {
			node.Tone = cmp.Or(node.Tone, "bad")
		}
	} else if party.Share > 0 {
		details = append(details, percentOwned(party.Share)+" in all")
	}
	if party.Undeclared > 0 || party.CutShort {
		details = append(details, percentOwned(party.Undeclared)+" unknown")
	}
	node.Detail = clipped(cmp.Or(strings.Join(details, " · "), party.Document), 29)
	identity := strings.TrimSpace(party.Country + " " + party.Document)
	node.Title = strings.Join(append([]string{name, identity}, details...), "\n")
	return node
}

// alarm ranks a listed party above a badly scored one, and that above the rest.
func (n graphNode) alarm() int { return len(n.Tone) }

func percentOwned(share float64) string { return fmt.Sprintf("%.4g%%", share) }

func clipped(text string, letters int) string {
	if all := []rune(text); len(all) > letters {
		return strings.TrimSpace(string(all[:letters-1])) + "…"
	}
	return text
}
