package console

import (
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/internal/db"
)

func (c *console) leaderboardsPage(r *request) error {
	boards, err := c.admin.Leaderboards.List(r.ctx, r.paging())
	if err != nil {
		return err
	}
	return r.page("leaderboards", "Leaderboards", boards)
}

func (c *console) leaderboardPage(r *request) error {
	paging := db.Paging{Limit: 100, Cursor: r.query("cursor")}
	page, err := c.admin.Leaderboards.Read(r.ctx, r.param("name"), paging)
	if err != nil {
		return err
	}
	return r.page("leaderboard", page.Name, page)
}

func (c *console) createLeaderboard(r *request) error {
	board, err := c.admin.Leaderboards.Create(r.ctx, r.who, leaderboards.NewLeaderboard{
		Name: r.field("name"), Size: whole(r.field("size")), Where: r.field("where"), RankBy: r.field("rank_by"),
		Order: leaderboards.Order(r.form("order")), Keep: leaderboards.Keep(r.form("keep")), Policy: r.field("policy"),
	})
	if err != nil {
		return err
	}
	return r.redirect("/leaderboards/" + board.Name)
}

func (c *console) deleteLeaderboard(r *request) error {
	name := r.param("name")
	return r.done(c.admin.Leaderboards.Delete(r.ctx, r.who, name), "/leaderboards", "Deleted the leaderboard %s.", name)
}
