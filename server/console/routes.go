package console

import (
	"slices"
	"strings"

	"github.com/assay-engine/assay/internal/auth"
)

type route struct {
	line   string      // a method, and a path within the console
	roles  []auth.Role // as for the same thing in the API; an admin has them all, and see [route.allowed]
	handle func(*request) error
}

var (
	public    []auth.Role
	anyRole   = auth.Roles
	clients   = []auth.Role{auth.Client, auth.Analyst}
	analysts  = []auth.Role{auth.Analyst}
	authors   = []auth.Role{auth.Author}
	reviewers = []auth.Role{auth.Reviewer}
	staff     = []auth.Role{auth.Author, auth.Reviewer}
	admins    = []auth.Role{auth.Admin}

	people        = []auth.Role{auth.Analyst, auth.Author, auth.Reviewer}
	scriptReaders = []auth.Role{auth.Author, auth.Reviewer, auth.Auditor}
)

// allowed adds the auditor to the roles of every page.
func (r route) allowed() []auth.Role {
	if strings.HasPrefix(r.line, "GET ") {
		return append(slices.Clip(r.roles), auth.Auditor)
	}
	return r.roles
}

func (c *console) routes() []route {
	const version = "/algorithms/:name/versions/:version"
	return slices.Concat(c.releaseRoutes(), c.monitoringRoutes(), c.caseRoutes(), []route{
		{"GET /sign-in", public, c.signInPage},
		{"POST /sign-in", public, c.signIn},
		{"GET /sso", public, c.beginSignOn},
		{"GET /sso/callback", public, c.finishSignOn},
		{"GET /welcome/:token", public, c.welcomePage},
		{"POST /welcome/:token", public, c.welcome},
		{"POST /sign-out", anyRole, c.signOut},
		{"GET /account", anyRole, c.accountPage},
		{"POST /account", anyRole, c.changePassword},
		{"POST /theme", anyRole, c.chooseTheme},

		{"GET ", anyRole, c.overviewPage},
		{"GET /evaluations", anyRole, c.evaluationsPage},
		{"GET /evaluations/:id", anyRole, c.evaluationPage},
		{"GET /evaluations/:id/json", anyRole, c.evaluationJSON},
		{"GET /evaluations/:id/replay", anyRole, c.replayPage},
		{"POST /evaluations/:id/retry", clients, c.retry},
		{"GET /companies", anyRole, c.companiesPage},
		{"GET /companies/:company", anyRole, c.companyPage},
		{"GET /companies/:company/dossier", reviewers, c.downloadDossier},
		{"GET /submit", clients, c.submitPage},
		{"POST /submit", clients, c.submitCompany},
		{"POST /submit/file", clients, c.submitFile},
		{"GET /batches", anyRole, c.batchesPage},
		{"GET /batches/:id", anyRole, c.batchPage},
		{"GET /batches/:id/results", anyRole, c.downloadBatch},
		{"POST /batches/:id/cancel", clients, c.cancelBatch},
		{"POST /batches/:id/delete", clients, c.deleteBatch},

		{"GET /algorithms", staff, c.algorithmsPage},
		{"GET /algorithms/:name", staff, c.algorithmPage},
		{"POST /algorithms/:name/retire", admins, c.retire},
		{"POST /algorithms/:name/retirement", admins, c.requestRetirement},
		{"POST /algorithms/:name/retirement/approve", reviewers, c.approveRetirement},
		{"POST /algorithms/:name/retirement/withdraw", reviewers, c.withdrawRetirement},
		{"GET /editor", authors, c.editorPage},
		{"POST /editor", authors, c.saveDraft},
		{"POST /editor/check", authors, c.checkDraft},
		{"POST /editor/try", authors, c.tryDraft},
		{"GET /editor/module", authors, c.moduleEditorPage},
		{"POST /editor/module", authors, c.saveModule},
		{"GET /modules", staff, c.modulesPage},
		{"GET /modules/:name", staff, c.modulePage},

		{"GET " + version, staff, c.reviewPage},
		{"POST " + version + "/request", staff, c.requestReview},
		{"POST " + version + "/withdraw", staff, c.withdrawRequest},
		{"POST " + version + "/approve", reviewers, c.approve},
		{"POST " + version + "/activate", staff, c.activate},
		{"POST " + version + "/backtests", staff, c.startBacktest},
		{"POST " + version + "/shadow", staff, c.startShadow},
		{"POST " + version + "/shadow/stop", staff, c.stopShadow},
		{"POST " + version + "/comments", staff, c.postComment},
		{"GET /backtests/:id", staff, c.backtestPage},
		{"POST /backtests/:id/cancel", staff, c.cancelBacktest},
		{"GET /backtests/:id/changes/:evaluation", staff, c.changePage},
		{"GET /comments/:id", people, c.threadPage},
		{"POST /comments/:id/edit", people, c.editComment},
		{"POST /comments/:id/vote", people, c.vote},
		{"POST /comments/:id/delete", people, c.deleteComment},
		{"GET /notifications", people, c.notificationsPage},
		{"POST /notifications/read", people, c.markAllRead},
		{"POST /notifications/:id/open", people, c.openNotification},

		{"GET /quality", people, c.qualityPage},
		{"POST /labels", clients, c.uploadLabels},
		{"POST /companies/:company/label", clients, c.labelCompany},

		{"GET /leaderboards", anyRole, c.leaderboardsPage},
		{"GET /leaderboards/:name", anyRole, c.leaderboardPage},
		{"POST /leaderboards", admins, c.createLeaderboard},
		{"POST /leaderboards/:name/delete", admins, c.deleteLeaderboard},

		{"GET /lists", people, c.listsPage},
		{"GET /lists/:name", people, c.listPage},
		{"POST /lists", admins, c.uploadList},
		{"POST /lists/follow", admins, c.followList},
		{"POST /lists/:name/fetch", admins, c.fetchList},
		{"POST /lists/:name/unfollow", admins, c.unfollowList},
		{"GET /lists/:name/versions/:version", people, c.listVersionPage},
		{"GET /lists/:name/versions/:version/entries", people, c.listEntriesPage},
		{"GET /lists/:name/versions/:version/json", people, c.downloadList},
		{"POST /lists/:name/versions/:version/activate", admins, c.activateList},
		{"POST /lists/:name/versions/:version/confirm", reviewers, c.confirmList},
		{"POST /lists/:name/versions/:version/dismiss", reviewers, c.dismissList},
		{"GET /sources", staff, c.sourcesPage},
		{"GET /sources/:name", staff, c.sourcePage},
		{"POST /sources", admins, c.putSource},
		{"POST /sources/:name/delete", admins, c.deleteSource},
		{"GET /webhooks", admins, c.webhooksPage},
		{"GET /webhooks/:name", admins, c.webhookPage},
		{"POST /webhooks", admins, c.createWebhook},
		{"POST /webhooks/:name/url", admins, c.moveWebhook},
		{"POST /webhooks/:name/redeliver", admins, c.redeliver},
		{"POST /webhooks/:name/delete", admins, c.deleteWebhook},
		{"GET /users", admins, c.usersPage},
		{"POST /users", admins, c.createUser},
		{"POST /users/:name/roles", admins, c.setRoles},
		{"POST /users/:name/invite", admins, c.resetPassword},
		{"POST /users/:name/sso", admins, c.moveToSignOn},
		{"POST /users/:name/delete", admins, c.deleteUser},
		{"GET /keys", admins, c.keysPage},
		{"POST /keys", admins, c.createKey},
		{"POST /keys/:name/revoke", admins, c.revokeKey},
		{"GET /erasures", admins, c.erasuresPage},
		{"GET /erasures/:id", admins, c.erasurePage},
		{"POST /erasures", admins, c.startErasure},
		{"GET /holds", admins, c.holdsPage},
		{"POST /holds", admins, c.placeHold},
		{"POST /holds/:id/release", admins, c.releaseHold},
		{"GET /retention", admins, c.retentionPage},
		{"POST /retention", admins, c.setRetention},
		{"GET /audit", reviewers, c.auditPage},
		{"POST /audit/verify", []auth.Role{auth.Reviewer, auth.Auditor}, c.verifyAudit},
	})
}
