/* A part of the MPS2 AN386 board's memory, the size of a small microcontroller's. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 128K
  RAM : ORIGIN = 0x20000000, LENGTH = 64K
}
