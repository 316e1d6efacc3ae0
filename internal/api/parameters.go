package api

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/unavez/unavez/internal/comprobante"
	"github.com/unavez/unavez/internal/database"
	"github.com/unavez/unavez/internal/store"
	"github.com/unavez/unavez/internal/wire"
)

const (
	defaultPage = 50
	largestPage = 500
)

// eachParameter applies the query's parameters in the order of their names, and refuses it for all their problems at once.
func (c *call) eachParameter(apply func(name, value string) (problem string, err error)) error {
	query, err := url.ParseQuery(c.r.URL.RawQuery)
	if err != nil {
		return wire.Invalid(badParameter("", "Los parámetros no están bien codificados; escriba «%» como %25 y «;» como %3B."))
	}
	var faults comprobante.Faults
	for _, name := range slices.Sorted(maps.Keys(query)) {
		var problem string
		if value := strings.TrimSpace(query.Get(name)); len(query[name]) > 1 {
			problem = "Está repetido; envíelo una sola vez."
		} else if !store.Storable(value) {
			problem = "Tiene caracteres que no son texto UTF-8."
		} else if problem, err = apply(name, value); err != nil {
			return err
		}
		if problem != "" {
			faults = append(faults, badParameter(name, problem))
		}
	}
	if faults != nil {
		return wire.Invalid(faults...)
	}
	return nil
}

// unknown makes a problem of a parameter that names nothing.
func unknown(err error, problem string) (string, error) {
	if errors.Is(err, database.ErrNotFound) {
		return problem, nil
	}
	return "", err
}

func pageSize(value string) (size int, problem string) {
	size, err := strconv.Atoi(value)
	return size, unless(err == nil && size >= 1 && size <= largestPage, "Debe ser un número entre 1 y 500.")
}

func dateParameter(value string) (comprobante.Date, string) {
	date, err := comprobante.ParseDate(value)
	return date, unless(err == nil, "Debe ser una fecha como 2027-01-31 o 31/01/2027.")
}

func unless(valid bool, problem string) string {
	if valid {
		return ""
	}
	return problem
}

func badParameter(name, problem string) comprobante.Fault {
	return comprobante.Fault{Campo: name, Codigo: "parametro_invalido", Mensaje: problem}
}
