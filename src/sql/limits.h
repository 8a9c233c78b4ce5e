/* How large a script may be. These keep every recursive pass within its stack, and quick. */
#pragma once

#define SQL_MAX_NESTING 512    /* of expressions, of types, and of queries with their views */
#define SQL_MAX_NAMES 10000    /* columns of a row; tables and views; options of a table */
#define SQL_MAX_QUERIES 20000  /* tables and queries in a statement, once views are written out */
#define SQL_MAX_TERMS 2000000  /* operators, operands and columns in a statement, likewise */
#define SQL_MAX_TOKENS 2000000 /* of a statement */
#define SQL_MAX_GROUPING_SETS 4096
#define SQL_MAX_NULL_AWARE_COLUMNS 6 /* of NOT IN, whose plan doubles with each */
#define SQL_MAX_PROBLEMS 500         /* errors and warnings; the rest of the script is not read */
