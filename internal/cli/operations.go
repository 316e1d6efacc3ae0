package cli

type operationCommands struct{}
