module github.com/turnkeep/turnkeep/tools

go 1.26.0

require (
	github.com/hack-pad/safejs v0.1.0 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

tool github.com/hack-pad/safejs/jsguard/cmd/jsguard
