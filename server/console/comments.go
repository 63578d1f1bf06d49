package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/internal/db"
)

// discussion is a version's threads by line. Those on the version as a whole are under 0.
type discussion struct {
	Lines map[int][]thread
	Next  *string
}

// OnLines counts the threads that stand in the diff.
func (d discussion) OnLines() (count int) {
	for _, threads := range d.Lines {
		count += len(threads)
	}
	return count - len(d.Lines[0])
}

// thread is a comment and its replies, in the order in which they are read.
type thread []remark

type remark struct {
	*comments.Comment
	Region   string // the part of the page to read again after a change
	Indent   int
	Unloaded int   // replies
	Below    []int // the replies that are shown, at any depth
}

// Path is the page of the remark's topic.
func (r remark) Path() string { return root + topicPath(r.Topic) }

func topicPath(topic comments.Topic) string {
	if topic.Case != 0 {
		return fmt.Sprint("/cases/", topic.Case)
	}
	return versionPath(topic.Name, topic.Version)
}

const maxIndent = 3

func flatten(top *comments.Thread, region string, depth int) thread {
	// Direct replies line up under the first comment, as in a conversation.
	flat := thread{{&top.Comment, region, min(max(depth-1, 0), maxIndent), top.ReplyCount - len(top.Replies), nil}}
	for i := range top.Replies {
		flat = append(flat, flatten(&top.Replies[i], region, depth+1)...)
	}
	for _, reply := range flat[1:] {
		flat[0].Below = append(flat[0].Below, reply.ID)
	}
	return flat
}

func (c *console) discussion(r *request, topic comments.Topic) (discussion, error) {
	paging := db.Paging{Limit: 200, Cursor: r.query("cursor")}
	which := comments.Threads{Depth: comments.MaxThreadDepth, Paging: paging}
	threads, err := c.admin.Comments.ListOn(r.ctx, topic, which)
	all := discussion{Lines: map[int][]thread{}, Next: threads.Next}
	for i := range threads.Items {
		top := &threads.Items[i]
		all.Lines[top.Line] = append(all.Lines[top.Line], flatten(top, fmt.Sprint("notes-", top.Line), 0))
	}
	return all, err
}

// threadPage is where a thread goes on that is too long for the review page.
func (c *console) threadPage(r *request) error {
	comment, err := c.admin.Comments.Read(r.ctx, r.who, whole(r.param("id")))
	if err != nil {
		return err
	}
	which := comments.Threads{Parent: comment.ID, Depth: comments.MaxThreadDepth, Paging: r.paging()}
	replies, err := c.admin.Comments.ListOn(r.ctx, comment.Topic, which)
	if err != nil {
		return err
	}
	shown := flatten(&comments.Thread{Comment: *comment, Replies: replies.Items}, "thread", 0)
	shown[0].Unloaded = 0 // the pager leads to them
	return r.page("thread-page", "Comment by "+comment.CreatedBy, db.Page[remark]{Items: shown, Next: replies.Next})
}

// shows reports whether a comment is among those that were loaded.
func (d discussion) shows(id int) bool {
	for _, threads := range d.Lines {
		if slices.ContainsFunc(threads, func(t thread) bool { return t[0].ID == id || slices.Contains(t[0].Below, id) }) {
			return true
		}
	}
	return false
}

// showComment leads to a comment: on its topic's page, or on one of its own if that page has no room for it.
func (c *console) showComment(r *request, comment *comments.Comment, err error) error {
	if err != nil {
		return err
	}
	talk, err := c.discussion(r, comment.Topic)
	if err != nil {
		return err
	}
	page := topicPath(comment.Topic)
	if !talk.shows(comment.ID) {
		page = fmt.Sprint("/comments/", comment.ID)
	}
	return r.redirect(fmt.Sprintf("%s#comment-%d", page, comment.ID))
}

func (c *console) postComment(r *request) error {
	name, number := r.version()
	post := comments.NewComment{Body: r.form("body"), Line: whole(r.form("line")), Parent: whole(r.form("parent"))}
	comment, _, err := c.admin.Comments.Post(r.ctx, r.who, name, number, post)
	return c.showComment(r, comment, err)
}

func (c *console) editComment(r *request) error {
	comment, err := c.admin.Comments.Edit(r.ctx, r.who, whole(r.param("id")), r.form("body"))
	return c.showComment(r, comment, err)
}

func (c *console) vote(r *request) error {
	comment, err := c.admin.Comments.Vote(r.ctx, r.who, whole(r.param("id")), whole(r.form("vote")))
	return c.showComment(r, comment, err)
}

func (c *console) deleteComment(r *request) error {
	comment, err := c.admin.Comments.Get(r.ctx, whole(r.param("id")))
	if err != nil {
		return err
	}
	var seen []int
	for id := range strings.FieldsSeq(r.form("seen")) {
		seen = append(seen, whole(id))
	}
	if err := c.admin.Comments.DeleteAsSeen(r.ctx, r.who, comment.ID, seen); err != nil {
		return err
	}
	return r.redirect(topicPath(comment.Topic))
}
