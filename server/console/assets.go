package console

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"sync"

	"github.com/gofiber/fiber/v2"
)

// assetsVersion changes with any static file, so browsers may keep them for good.
var assetsVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	files, _ := fs.Glob(embedded, "static/*")
	for _, file := range files {
		content, _ := embedded.ReadFile(file)
		sum.Write(content)
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

func assetURL(file string) string { return root + "/static/" + assetsVersion() + "/" + file }

func serveAsset(http *fiber.Ctx) error {
	content, err := embedded.ReadFile("static/" + http.Params("file"))
	if err != nil {
		return fiber.ErrNotFound
	}
	// During an upgrade, a page from one process may ask another for its files.
	caching := "no-store"
	if http.Params("version") == assetsVersion() {
		caching = "public, max-age=31536000, immutable"
	}
	http.Set(fiber.HeaderCacheControl, caching)
	return http.Type(path.Ext(http.Params("file")), "utf-8").Send(content)
}
