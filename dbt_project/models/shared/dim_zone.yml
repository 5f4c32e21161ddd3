models:
  - name: dim_zone
    description: >-
      TLC's 265 taxi zones, with the air quality monitor nearest to each. Every id is here even if the lookup
      and the shapes were never loaded; what they give is then NULL.

    columns:
      - name: zone_id
        data_type: smallint
        description: TLC's LocationID. 264 is unknown, and 265 is outside the city.
      - name: borough
        data_type: varchar
        description: The borough, EWR, Unknown or N/A.
      - name: zone_name
        data_type: varchar
        description: The zone's name. Names repeat, so group by zone_id.
      - name: service_zone
        data_type: varchar
        description: Yellow Zone, Boro Zone, Airports, EWR or N/A.
      - name: is_congestion_zone
        data_type: boolean
        description: >-
          One of the 38 zones of Manhattan south of 60th Street, where the congestion toll is charged since
          2025-01-05. Zones that straddle the street are not.
      - name: latitude
        data_type: double
        description: The latitude of the zone's centroid.
      - name: longitude
        data_type: double
        description: The longitude of the zone's centroid.
      - name: outline_geojson
        data_type: varchar
        description: The zone's outline, as a GeoJSON geometry in degrees.
      - name: nearest_location_id
        data_type: bigint
        description: >-
          The nearest station with PM2.5 readings; if no station has any, the nearest with readings of any
          kind.
      - name: nearest_distance_km
        data_type: double
        description: The great-circle distance from the centroid to that station.

    data_tests:
      - valid_rows:
          name: zone_valid
          description: The key is unique, required values are there, and ids and distances are in range.
          arguments:
            key: [zone_id]
            required: [is_congestion_zone]
            rules:
              the id is out of range: zone_id between 1 and 265
              the nearest station and its distance are not both there: >-
                (nearest_location_id is null) = (nearest_distance_km is null)
              the distance is negative: nearest_distance_km >= 0
      - refers_to:
          name: zone_stations_exist
          description: Every zone's nearest station is in dim_station.
          arguments:
            columns: [nearest_location_id]
            dimension: ref('dim_station')
            key: location_id
      - no_rows:
          name: zones_have_names
          description: Every zone has a name and a borough, from TLC's zone lookup.
          config:
            severity: warn
          arguments:
            condition: zone_id < 264 and (zone_name is null or borough is null)
            show: [zone_id, "'the zone lookup is not loaded, or does not name this zone' as problem"]
