/* The messages that cuenv knows in a log. messages.tsv explains each field. */
#pragma once

/* What a message says. Each comment lists what the name, the file and the detail hold, in that order. */
typedef enum {
    CU_SYMPTOM_NONE,
    CU_SYMPTOM_NO_COMPONENT, /* the word for --with; no file; the SPEC of the toolkit */
    CU_SYMPTOM_UNDEFINED,    /* at link time: a symbol; who uses it */
    CU_SYMPTOM_INDIRECT,     /* a soname that the linker cannot find; the library that needs it */
    CU_SYMPTOM_UNRESOLVED,   /* at load time: a symbol; who uses it; its version */
    CU_SYMPTOM_NO_VERSION,   /* the library that was loaded; who needs it; the symbol version that it lacks */
    CU_SYMPTOM_NO_SONAME,    /* a library that the loader cannot find; the program */
    CU_SYMPTOM_UNLOADABLE,   /* a library that is no whole ELF file */
    CU_SYMPTOM_NO_LIBRARY,   /* what follows a -l that the linker cannot find */
    CU_SYMPTOM_NO_DEPENDENCY,   /* the same, where Meson looks for it before any link */
    CU_SYMPTOM_NO_PATH,         /* a path of CUDA's that does not exist */
    CU_SYMPTOM_NO_HEADER,       /* a header; who includes it */
    CU_SYMPTOM_UNDECLARED,      /* an identifier, or a member as Type.member; the source file */
    CU_SYMPTOM_ERROR_IN_HEADER, /* no name; a header of CUDA or of the system, or nvcc's own stub */
    CU_SYMPTOM_HEADERS_REFUSED, /* the headers say that the compiler is of another release */
    CU_SYMPTOM_HOST_COMPILER,   /* "gcc", "clang" or "MSVC"; no file; the newest that is accepted */
    CU_SYMPTOM_OLD_LIBC,        /* no name; the library of CUDA; the glibc that it needs */
    CU_SYMPTOM_ARCH,            /* an architecture that the compiler refuses */
    CU_SYMPTOM_ARCH_TOO_LOW,    /* the architecture that the code needs; no file; the feature */
    CU_SYMPTOM_TARGET_TOO_LOW,  /* the same, from ptxas */
    CU_SYMPTOM_ARCH_TOO_HIGH,   /* a warp intrinsic that sm_70 dropped */
    CU_SYMPTOM_NO_ARCH,         /* "cmake" or "torch", which had no GPU to ask for its architecture */
    CU_SYMPTOM_DIALECT,         /* the C++ standard that the headers need, as 17 */
    CU_SYMPTOM_PTX,             /* the PTX version given; no file; the newest that the assembler reads */
    CU_SYMPTOM_NEWER_OBJECT,    /* no name; an object that another release's nvlink refuses */
    CU_SYMPTOM_STATUS,          /* a name in statuses.tsv */
    CU_SYMPTOM_NO_TOOLKIT,      /* what a build tool did not find */
    CU_SYMPTOM_NO_HOST,         /* nvcc or CMake cannot run the host compiler */
    CU_SYMPTOM_NO_LIBDEVICE,    /* "clang", or no name for XLA */
    CU_SYMPTOM_TORCH_RELEASE,   /* the toolkit's release; no file; PyTorch's */
    CU_SYMPTOM_TORCH_ADDON,     /* PyTorch's release; a package built on it; that one's release */
    CU_SYMPTOM_OLD_COPY,        /* the version loaded; of which library; the one that JAX was built against */
    CU_SYMPTOM_OTHER_CUDNN,     /* the version loaded; no file; the one compiled against */
    CU_SYMPTOM_OLD_RELEASE,     /* the release found; no file; the one that the project asks for */

    /* Clues are no failures. They say where and with what one happened. */
    CU_CLUE_NVCC,       /* the folder of an nvcc */
    CU_CLUE_HEADERS,    /* a header; the folder above its include folder */
    CU_CLUE_RELEASE,    /* nvcc's version */
    CU_CLUE_CONFIGURED, /* CMake chose its compilers in this run */
    CU_CLUE_FOLDER,     /* a folder that make or CMake worked in */
    CU_CLUE_TARGET,     /* the folder of a CMake target that failed */
    CU_CLUE_MAKE,       /* make or ninja ran */
    CU_CLUE_DRIVER,     /* the driver's version */
    CU_CLUE_DRIVER_API, /* the release that the driver supports, as 11040 */
    CU_CLUE_GPU,        /* the GPU's architecture */
    CU_CLUE_SUDO,
    CU_CLUE_APPLE,
    CU_CLUE_SITE, /* a Python environment's site-packages, less that word */

    /* These steer the reader, and are not kept. */
    CU_MARK_COMMAND,
    CU_MARK_USER_BEFORE, /* the object whose undefined references follow */
    CU_MARK_USER_AFTER,  /* the object whose undefined symbol came before */
    CU_MARK_ARGUMENTS,   /* a call does not fit its function, which this line or the next ones name */
    CU_SYMPTOM_KINDS,
} CuSymptomKind;

/* What makes a match CUDA's. Each is about the name, unless it says otherwise. */
typedef enum {
    CU_IF_ALWAYS,
    CU_IF_SYMBOL,
    CU_IF_IDENTIFIER,
    CU_IF_INTRINSIC, /* the detail exists only from some architecture on, which becomes the name */
    CU_IF_UNSYNCED,  /* a warp intrinsic from before those that end in _sync */
    CU_IF_MEMBER,    /* a member of the type in the detail */
    CU_IF_LIBRARY,
    CU_IF_LIBRARY_FLAG, /* what follows -l */
    CU_IF_FILE_IS_LIBRARY,
    CU_IF_HEADER,
    CU_IF_PATH,
    CU_IF_IN_HEADER, /* the file is a header that nvcc failed in */
    CU_IF_STATUS,    /* a number in statuses.tsv, on a line that speaks of CUDA */
    CU_IF_NUMBER,
    CU_IF_COMPONENT, /* a word that --with takes */
} CuCondition;

typedef struct {
    CuSymptomKind kind;
    CuCondition condition;
    const char *text;
    const char *name;
} CuMessage;

/* Ends with a row that has no text. */
extern const CuMessage cu_messages[];
