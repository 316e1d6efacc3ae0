package store

// Estado is how far a comprobante has come.
type Estado string

// The states. All but the first two are final.
const (
	Pendiente    Estado = "PENDIENTE"
	EnProceso    Estado = "EN_PROCESO"
	Autorizado   Estado = "AUTORIZADO"
	Devuelto     Estado = "DEVUELTO"
	NoAutorizado Estado = "NO_AUTORIZADO"
	Anulado      Estado = "ANULADO"
)

// Estados lists the states in the order they are reached.
var Estados = []Estado{Pendiente, EnProceso, Autorizado, Devuelto, NoAutorizado, Anulado}

// Final reports whether the SRI has decided.
func (e Estado) Final() bool { return e != Pendiente && e != EnProceso }

// Rejected reports whether the SRI refused the comprobante, which may then be resent or replaced.
func (e Estado) Rejected() bool { return e == Devuelto || e == NoAutorizado }

// WasAuthorized reports whether the SRI has authorised the comprobante, even if it annulled it since.
func (e Estado) WasAuthorized() bool { return e == Autorizado || e == Anulado }
