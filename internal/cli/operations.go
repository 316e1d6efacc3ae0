package cli

type operationCommands struct {
	Resend    resendCommand    `cmd:"" help:"Sign and send again every comprobante that the SRI rejected with one code."`
	Reconcile reconcileCommand `cmd:"" help:"Ask the SRI about a month's comprobantes, and record annulments and late authorisations."`
	Export    exportCommand    `cmd:"" help:"Write a ZIP of a month's XML, with CSV files for the accountant."`
	Doctor    doctorCommand    `cmd:"" help:"Check the store, certificates, clock, series and the way to the SRI, and say what to do."`
}
