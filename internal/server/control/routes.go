package control

import "net/http"

// route is one operation of the control API. A test holds the list equal to spec/control.yaml.
type route struct {
	method, path string
	status       int
	answer       func(*request) (any, error)
}

const inSpace = "/spaces/{space}"

var healthRoute = route{http.MethodGet, "/health", http.StatusOK, health}

var routes = []route{
	healthRoute,
	{http.MethodGet, "/info", http.StatusOK, info},
	{http.MethodGet, "/openapi.yaml", http.StatusOK, description},

	{http.MethodGet, "/spaces", http.StatusOK, listSpaces},
	{http.MethodPost, "/spaces", http.StatusCreated, createSpace},
	{http.MethodGet, inSpace, http.StatusOK, getSpace},
	{http.MethodDelete, inSpace, http.StatusNoContent, deleteSpace},
	{http.MethodPost, inSpace + "/reset", http.StatusOK, resetSpace},

	{http.MethodGet, inSpace + "/clock", http.StatusOK, getClock},
	{http.MethodPatch, inSpace + "/clock", http.StatusOK, setSpeed},
	{http.MethodPost, inSpace + "/clock/advance", http.StatusOK, advance},
	{http.MethodPost, inSpace + "/clock/next", http.StatusOK, advanceToNextAttempt},

	{http.MethodGet, inSpace + "/api-keys", http.StatusOK, listAPIKeys},
	{http.MethodPost, inSpace + "/api-keys", http.StatusCreated, createAPIKey},
	{http.MethodPost, inSpace + "/api-keys/{key}/revoke", http.StatusOK, revokeAPIKey},
	{http.MethodPost, inSpace + "/api-keys/{key}/bar", http.StatusOK, barAPIKey},
	{http.MethodPost, inSpace + "/api-keys/{key}/restore", http.StatusOK, restoreAPIKey},
	{http.MethodGet, inSpace + "/billing", http.StatusOK, getBilling},
	{http.MethodPatch, inSpace + "/billing", http.StatusOK, patchBilling},

	{http.MethodPost, inSpace + "/actions", http.StatusCreated, perform},
	{http.MethodPost, inSpace + "/triggers", http.StatusCreated, trigger},
	{http.MethodGet, inSpace + "/vouchers", http.StatusOK, listVouchers},
	{http.MethodGet, inSpace + "/vouchers/{code}", http.StatusOK, getVoucher},
	{http.MethodGet, inSpace + "/sponsors", http.StatusOK, listSponsors},
	{http.MethodPost, inSpace + "/sponsors", http.StatusCreated, createSponsor},
	{http.MethodGet, inSpace + "/sponsors/{id}", http.StatusOK, getSponsor},
	{http.MethodPatch, inSpace + "/sponsors/{id}", http.StatusOK, patchSponsor},
	{http.MethodGet, inSpace + "/scans", http.StatusOK, listScans},
	{http.MethodGet, inSpace + "/events", http.StatusOK, listEvents},

	{http.MethodGet, inSpace + "/endpoints", http.StatusOK, listEndpoints},
	{http.MethodPost, inSpace + "/endpoints", http.StatusCreated, createEndpoint},
	{http.MethodGet, inSpace + "/endpoints/{id}", http.StatusOK, getEndpoint},
	{http.MethodDelete, inSpace + "/endpoints/{id}", http.StatusNoContent, removeEndpoint},
	{http.MethodPost, inSpace + "/endpoints/{id}/resume", http.StatusOK, resumeEndpoint},
	{http.MethodGet, inSpace + "/notices", http.StatusOK, listNotices},
	{http.MethodGet, inSpace + "/deliveries", http.StatusOK, listDeliveries},
	{http.MethodGet, inSpace + "/deliveries/{id}", http.StatusOK, getDelivery},
	{http.MethodPost, inSpace + "/deliveries/{id}/resend", http.StatusOK, resend},
	{http.MethodPost, inSpace + "/deliveries/{id}/duplicate", http.StatusOK, duplicate},

	{http.MethodGet, inSpace + "/faults", http.StatusOK, listFaults},
	{http.MethodPost, inSpace + "/faults", http.StatusCreated, armFault},
	{http.MethodGet, inSpace + "/faults/{id}", http.StatusOK, getFault},
	{http.MethodPost, inSpace + "/faults/{id}/release", http.StatusOK, releaseFault},
	{http.MethodGet, inSpace + "/chaos", http.StatusOK, getChaos},
	{http.MethodPatch, inSpace + "/chaos", http.StatusOK, setChaos},

	{http.MethodGet, inSpace + "/summary", http.StatusOK, getSummary},
	{http.MethodGet, inSpace + "/journal", http.StatusOK, listJournal},
	{http.MethodGet, inSpace + "/journal/{seq}", http.StatusOK, getEntry},
}
