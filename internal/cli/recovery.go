package cli

type recoveryCommands struct{}
