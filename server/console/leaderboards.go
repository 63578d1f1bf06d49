package console

import (
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/internal/db"
)

func (c *console) leaderboardsPage(v *visit) error {
	boards, err := c.admin.Leaderboards.List(v.ctx, v.paging())
	if err != nil {
		return err
	}
	return v.page("leaderboards", "Leaderboards", boards)
}

func (c *console) leaderboardPage(v *visit) error {
	paging := db.Paging{Limit: 100, Cursor: v.query("cursor")}
	standings, err := c.admin.Leaderboards.Standings(v.ctx, v.param("name"), paging)
	if err != nil {
		return err
	}
	return v.page("leaderboard", standings.Name, standings)
}

func (c *console) createLeaderboard(v *visit) error {
	board, err := c.admin.Leaderboards.Create(v.ctx, v.who, leaderboards.NewLeaderboard{
		Name: v.field("name"), Size: whole(v.field("size")), Where: v.field("where"), RankBy: v.field("rank_by"),
		Order: leaderboards.Order(v.form("order")), Keep: leaderboards.Keep(v.form("keep")),
	})
	if err != nil {
		return err
	}
	return v.redirect("/leaderboards/" + board.Name)
}

func (c *console) deleteLeaderboard(v *visit) error {
	name := v.param("name")
	return v.done(c.admin.Leaderboards.Delete(v.ctx, v.who, name), "/leaderboards", "Deleted the leaderboard %s.", name)
}
