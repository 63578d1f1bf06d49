package server

import "github.com/assay-engine/assay/server/console"

func (s *Server) mountConsole() { console.Mount(s.app, s.queue, s.admin) }
