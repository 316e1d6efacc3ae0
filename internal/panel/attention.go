package panel

import (
	"fmt"
	"slices"
	"time"

	"github.com/unavez/unavez/internal/store"
)

const (
	// overdueAfter is when a wait for the SRI is worth a person's look.
	overdueAfter = 15 * time.Minute
	// duplicateLife outlasts the time to annul, which ends early in the next month.
	// Without an end, a pair that is two real sales would need attention for ever.
	duplicateLife = 60 * day
	// mostCounted is where a concern stops counting, and mostListed how many of its cases are shown.
	mostCounted = 50
	mostListed  = 10
)

// concern is something that needs a person.
type concern struct {
	// Anchor names its section of the page.
	Anchor        string
	Tone          tone
	Title, Advice string
	// More leads to all of its cases, if there is such a page.
	More         string
	Comprobantes []store.Comprobante
	Duplicates   []store.Duplicate
	Deliveries   []store.Delivery
}

func (v *visit) attention() error {
	concerns, err := v.concerns(mostListed)
	if err != nil {
		return err
	}
	return v.show(attentionPage, "Requiere atención", concerns)
}

// concerns lists what needs attention, the gravest first, each with up to listed of its cases.
func (v *visit) concerns(listed int) ([]concern, error) {
	byTone := map[tone][]concern{}
	for _, find := range []func() (*concern, error){
		v.heldSeries, v.endingCertificate, v.lowCredits, v.rejected, v.overdue, v.duplicates, v.failedDeliveries,
	} {
		c, err := find()
		if err != nil {
			return nil, err
		}
		if c != nil {
			c.Comprobantes, c.Duplicates, c.Deliveries = first(c.Comprobantes, listed), first(c.Duplicates, listed), first(c.Deliveries, listed)
			byTone[c.Tone] = append(byTone[c.Tone], *c)
		}
	}
	return append(byTone[bad], byTone[wary]...), nil
}

func first[T any](all []T, n int) []T { return all[:min(n, len(all))] }

// cases counts what a query limited to mostCounted+1 has found.
func cases(found int, one, many string) string {
	if found > mostCounted {
		return fmt.Sprintf("Más de %d %s", mostCounted, many)
	}
	return counted(int64(found), one, many)
}

func (v *visit) heldSeries() (*concern, error) {
	all, err := store.SeriesOf(v.read(), v.account.ID)
	var held int64
	var commands string
	for _, series := range all {
		if series.Held {
			held++
			commands += fmt.Sprintf("\n%s %s, que aquí va por el %d: %s",
				series.Tipo.Title(), series.Code, series.Next, v.account.SeriesCommand(series.Tipo, series.Code))
		}
	}
	if held == 0 {
		return nil, err
	}
	return &concern{
		Anchor: "series", Tone: bad, Title: counted(held, "serie detenida", "series detenidas"),
		Advice: "Una serie detenida no emite, porque el SRI puede tener ya sus próximos números. " +
			"Busque en SRI en Línea el último número usado y confirme el siguiente como N." + commands,
	}, nil
}

func (v *visit) endingCertificate() (*concern, error) {
	g := v.certificate()
	if g.Tone == good {
		return nil, nil
	}
	c := &concern{
		Anchor: "certificado", Tone: g.Tone, Title: "El certificado de firma vence en " + g.Value,
		Advice: g.Note + ". Sin un certificado vigente no se puede emitir. Obtenga otro de su entidad de certificación y cárguelo con " +
			"`unavez company set --ruc " + v.account.Company.Emisor.RUC + " --cert firma.p12`. Lo que esté en cola continuará solo.",
	}
	if g.Tone == bad {
		c.Title = "El certificado de firma no está vigente"
	}
	return c, nil
}

func (v *visit) lowCredits() (*concern, error) {
	g, err := v.credits()
	if err != nil || g.Tone == good {
		return nil, err
	}
	c := &concern{
		Anchor: "creditos", Tone: g.Tone, Title: "Quedan pocos créditos: " + g.Value,
		Advice: "Cada comprobante usa un crédito, y sin créditos no se puede emitir. Añada más con " + v.account.Command("credits add", "1000") + ".",
	}
	if g.Tone == bad {
		c.Title = "No quedan créditos"
	}
	return c, nil
}

func (v *visit) rejected() (*concern, error) {
	found, err := store.Unmended(v.read(), v.account.ID, mostCounted+1)
	if len(found) == 0 {
		return nil, err
	}
	return &concern{
		Anchor: "rechazados", Tone: bad, Title: cases(len(found), "comprobante rechazado", "comprobantes rechazados") + " sin resolver",
		Advice: "Un comprobante rechazado no tiene validez tributaria. Ábralo para ver la causa y qué hacer; al reenviarlo conserva su número y no usa otro crédito. " +
			"Si muchos tienen la misma causa, use " + v.account.Command("resend", "--codigo CÓDIGO") + ".",
		More: searchPath + "?estado=" + rejectedFilter, Comprobantes: found,
	}, err
}

func (v *visit) overdue() (*concern, error) {
	found, err := store.Overdue(v.read(), v.account.ID, v.now.Add(-overdueAfter), mostCounted+1)
	if len(found) == 0 {
		return nil, err
	}
	return &concern{
		Anchor: "demorados", Tone: wary,
		Title: cases(len(found), "comprobante espera", "comprobantes esperan") + " al SRI hace más de " + lapse(overdueAfter),
		Advice: "No hay que emitir de nuevo: unavez sigue intentándolo, con el mismo número, hasta que el SRI responda. " +
			"El historial de cada comprobante muestra los intentos, y `unavez doctor` comprueba la conexión con el SRI.",
		More: searchPath + "?estado=" + waitingFilter, Comprobantes: found,
	}, err
}

func (v *visit) duplicates() (*concern, error) {
	found, err := store.PossibleDuplicates(v.read(), v.account.ID, mostCounted+1)
	found = slices.DeleteFunc(found, func(d store.Duplicate) bool { return v.now.Sub(d.Later.CreatedAt) > duplicateLife })
	if len(found) == 0 {
		return nil, err
	}
	return &concern{
		Anchor: "duplicados", Tone: wary, Title: cases(len(found), "posible duplicado", "posibles duplicados"),
		Advice: "Compruebe si los dos comprobantes son de la misma operación. Si lo son, anule uno en SRI en Línea y pulse «Consultar al SRI» en su página; " +
			"si una factura ya no se puede anular, emita una nota de crédito. Si son operaciones distintas, no hay nada que hacer. " +
			"Cada par se muestra aquí por " + lapse(duplicateLife) + "; `unavez verify` los lista todos.",
		Duplicates: found,
	}, err
}

func (v *visit) failedDeliveries() (*concern, error) {
	found, err := store.Deliveries(v.read(), store.DeliveryFilter{AccountID: v.account.ID, Estado: store.DeliveryFailed, Limit: mostCounted + 1})
	if len(found) == 0 {
		return nil, err
	}
	return &concern{
		Anchor: "entregas", Tone: wary, Title: cases(len(found), "entrega fallida", "entregas fallidas"),
		Advice: "Ya no habrá más intentos automáticos. Corrija el destino y pulse «Reintentar». " +
			"Si un correo estaba mal escrito, envíelo a otra dirección desde la página del comprobante.",
		More: deliveriesPath + "?estado=" + string(store.DeliveryFailed), Deliveries: found,
	}, err
}
