#include "model/diagnosis.h"

void diagnosis_init(Diagnosis *diagnosis) {
    *diagnosis = (Diagnosis){.sensitivities = g_array_new(false, false, sizeof(Sensitivity)),
                             .problems = g_ptr_array_new_with_free_func(g_free),
                             .remarks = g_ptr_array_new_with_free_func(g_free)};
}

void diagnosis_clear(Diagnosis *diagnosis) {
    g_clear_pointer(&diagnosis->report, report_free);
    g_clear_pointer(&diagnosis->sensitivities, g_array_unref);
    g_clear_pointer(&diagnosis->problems, g_ptr_array_unref);
    g_clear_pointer(&diagnosis->remarks, g_ptr_array_unref);
}
