/* The compiler reaches files through the runtime's Windows layer, which knows UTF-8 and long names.
 */
#ifndef POSTERN_BASE_WINDOWS_NATIVE_H
#define POSTERN_BASE_WINDOWS_NATIVE_H

#include "compiler/base/native_files.h"
#include "runtime/base/path.h"
#include "runtime/windows/win32.h"

/* Makes the standard streams carry UTF-8 unchanged, until hand_over_streams or the exit. */
void prepare_streams(void);

#endif
