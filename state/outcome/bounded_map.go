package outcome

// boundedMap is a map that evicts its oldest key once it holds MaxRemembered.
type boundedMap[V any] struct {
	values map[string]V
	order  []string
}

func (m *boundedMap[V]) hasKey(key string) bool {
	_, ok := m.values[key]
	return ok
}

func (m *boundedMap[V]) setValue(key string, value V) {
	if m.values == nil {
		m.values = map[string]V{}
	}
	if !m.hasKey(key) {
		m.order = append(m.order, key)
	}
	m.values[key] = value
	if len(m.order) > MaxRemembered {
		delete(m.values, m.order[0])
		m.order = m.order[1:]
	}
}
