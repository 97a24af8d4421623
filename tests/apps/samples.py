"""Other tools' output, for several tests."""

import os
import pathlib

REFERENCE = pathlib.Path(os.environ["SEAM_REFERENCE"])
SAMPLES = REFERENCE / "links"
BRIDGED_ACROSS = """\
\t\x1b[4mGPU0\tGPU1\tGPU2\tGPU3\tNIC0\tCPU Affinity\tNUMA Affinity\x1b[0m
GPU0\t X \tPIX\tNV4\tSYS\tPXB\t0-7\t0
GPU1\tPIX\t X \tSYS\tNV4\tPXB\t0-7\t0
GPU2\tNV4\tSYS\t X \tPIX\tSYS\t8-15\t1
GPU3\tSYS\tNV4\tPIX\t X \tSYS\t8-15\t1
NIC0\tPXB\tPXB\tSYS\tSYS\t X
"""
# CUDA's device 0 is the last on the bus. It has no access to the others, and device 1 writes slowly to device 2.
P2P = """\
Device: 0, Card, pciBusID: b3, pciDeviceID: 0, pciDomainID:0
Device: 1, Card, pciBusID: 4, pciDeviceID: 0, pciDomainID:0
Device: 2, Card, pciBusID: 17, pciDeviceID: 0, pciDomainID:0
P2P Connectivity Matrix
     D\\D     0     1     2
     0\t     1     0     0
     1\t     0     1     1
     2\t     0     1     1
Unidirectional P2P=Disabled Bandwidth Matrix (GB/s)
   D\\D     0      1      2
     0 900.00  11.00  11.00
     1  11.00 900.00  10.00
     2  11.00  10.00 900.00
Unidirectional P2P=Enabled Bandwidth (P2P Writes) Matrix (GB/s)
   D\\D     0      1      2
     0 900.00  11.00  11.00
     1  11.00 900.00   2.50
     2  11.00  24.00 900.00
"""


def by_pair(entries, key):
    return {(int(entry["from"].split()[1]), int(entry["to"].split()[1])): entry[key] for entry in entries}
