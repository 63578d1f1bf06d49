package cli

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/assay-engine/assay/admin/notifications"
)

type notificationsCommand struct {
	MarkRead bool `help:"Then mark all as read."`
	remote
}

func (c *notificationsCommand) Run(ctx context.Context) error {
	var page notifications.NotificationPage
	if err := c.get(ctx, "/me/notifications", &page); err != nil {
		return err
	}
	rows := [][]string{{"", "AT", "WHO", "WHAT", "VERSION", "COMMENT"}}
	for _, item := range page.Items {
		row := []string{"", timeText(item.At), item.Actor, spaced(item.Kind), fmt.Sprintf("%s v%d", item.Name, item.Version)}
		if item.Case != 0 {
			row[4] = fmt.Sprint("case ", item.Case)
		}
		if !item.Read {
			row[0] = "*"
		}
		if item.Comment != 0 {
			row = append(row, strconv.Itoa(item.Comment))
		}
		rows = append(rows, row)
	}
	printTable(rows)
	fmt.Printf("%d unread.\n", page.Unread)
	if !c.MarkRead {
		return nil
	}
	return c.call(ctx, http.MethodPost, "/me/notifications/read", nil, nil)
}
